#include "settings/sections.h"

#include <stdlib.h>

extern const struct key_section profile_section;
extern const struct key_section rig_section;
extern const struct key_section scene_section;
extern const struct key_section control_section;
extern const struct key_section devices_section;
extern const struct key_section modbus_section;
extern const struct key_section safety_section;
extern const struct key_section expect_section;
extern const struct key_section sim_section;

/* Each is finished after those that it depends on. */
const struct key_section *const settings_sections[] = {
    &profile_section, /* the cup, which the rig holds */
    &rig_section,     /* the robot, which all below may ask for its joints */
    &scene_section,   &control_section, &devices_section, &modbus_section,
    &safety_section,  &expect_section,  &sim_section,     NULL,
};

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
