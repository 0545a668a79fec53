#include "config/sections.h"

#include <stdlib.h>

extern const struct key_section profile_section;
extern const struct key_section rig_section;
extern const struct key_section control_section;
extern const struct key_section sim_section;

// clang-format off
const struct key_section *const settings_sections[] = {
    &profile_section,
    &rig_section,
    &control_section,
    &sim_section,
    NULL,
};
// clang-format on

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
