#include "settings/sections.h"

#include <assert.h>
#include <pthread.h>

extern const struct key_section cup_section, profile_section, servo_section, rig_section,
    scene_section, grasp_section, control_section, devices_section, modbus_section, safety_section,
    expect_section, sim_section;

/* Each is finished after those that it depends on: the rig holds the cups, and has the joints. */
const struct key_section *const settings_sections[] = {&cup_section,
                                                       &profile_section,
                                                       &servo_section,
                                                       &rig_section,
                                                       &scene_section,
                                                       &grasp_section,
                                                       &control_section,
                                                       &devices_section,
                                                       &modbus_section,
                                                       &safety_section,
                                                       &expect_section,
                                                       &sim_section,
                                                       NULL};

enum { ROWS_MAX = 512 };

static struct key joined[ROWS_MAX + 1];

static void join(void)
{
    size_t count = 0;
    for (const struct key_section *const *section = settings_sections; *section; section++)
        for (const struct key *key = (*section)->keys; key->name; key++) {
            assert(count < ROWS_MAX);
            joined[count++] = *key;
        }
}

const struct key *settings_root(void)
{
    static const struct key root = {.type = KEY_RECORD, .keys = joined};
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, join);
    return &root;
}
