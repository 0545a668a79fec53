/* The keys of picking up and setting down. */
#include "plan/steps/grasp.h"
#include "settings/keys.h"
#include "settings/settings.h"

#define DRAWN .unit = UNIT_LENGTH, .least = -0.2, .most = 0.2, .word = "drawn", .word_value = NAN

static const struct key keys[] = {
    {"holding", KEY_FLAG, AT(struct settings, profile.holding), .preset = "true",
     .help = "Whether the trial starts with the cup in the jaws"},
    {"grasp.opening", KEY_NUMBER, AT(struct settings, rig.grasp.opening), .unit = UNIT_LENGTH,
     .least = 0.005, .most = 1, .preset = "90 mm", .help = "Between the open fingers"},
    {"sim.table_error", KEY_NUMBER, AT(struct settings, sim.table_error), DRAWN, .preset = "drawn",
     .help = "How much higher table and shelves are than stated, if the steps use the jaws; drawn "
             "within 5 mm"},
    {"sim.cup_error", KEY_NUMBER, VECTOR(struct settings, sim.cup_error), DRAWN,
     .preset = "drawn, drawn",
     .help = "How far along x and y a standing cup is from its place; drawn within 2 mm"},
    {0},
};

static bool finish(void *record, struct key_origins *origins)
{
    struct settings *settings = record;
    struct profile *profile = &settings->profile;
    struct scene *scene = &settings->rig.scene;
    profile->empty_handed = !profile->holding;
    scene->staged = profile_grasps(profile);
    if (scene->staged && scene->obstacle_count + MAX_STANDING >= MAX_OBSTACLES)
        return KEY_FAIL(origins, settings->obstacles,
                        "must be fewer than %d where the steps use the jaws, as cups count too.",
                        MAX_OBSTACLES - MAX_STANDING);
    return !scene->staged || profile_cups(profile, &settings->rig, true, &scene->cups) ||
           KEY_FAIL(origins, profile->steps, "stand more than %d cups on the table.", MAX_STANDING);
}

const struct key_section grasp_section = {"Grasping", keys, finish};
