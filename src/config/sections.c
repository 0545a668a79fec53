#include "config/sections.h"

#include <stdlib.h>

#include "section_list.h"

const struct key_section *const settings_sections[] = {SECTION_LIST};

struct key *sections_join(const struct key_section *const *sections)
{
    size_t count = 0;
    for (const struct key_section *const *section = sections; *section; section++)
        for (const struct key *key = (*section)->keys; key->name; key++)
            count++;
    struct key *keys = allocated(calloc(count + 1, sizeof *keys)), *next = keys;
    for (const struct key_section *const *section = sections; *section; section++)
        for (const struct key *key = (*section)->keys; key->name; key++)
            *next++ = *key;
    return keys;
}
