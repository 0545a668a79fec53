/* The keys of picking up and setting down. */
#include "plan/steps/grasp.h"
#include "settings/settings.h"

#define DRAWN UNIT_LENGTH, -0.2, 0.2, .word = "drawn", .word_value = NAN

static const struct key keys[] = {
    {"holding", AT(struct settings, profile.holding), .preset = "true",
     .help = "Whether the trial starts with the cup in the jaws"},
    {"grasp.opening", AT(struct settings, rig.grasp.opening), UNIT_LENGTH, 0.005, 1, "90 mm",
     .help = "Between the open fingers"},
    {"sim.table_error", AT(struct settings, sim.table_error), DRAWN, .preset = "drawn",
     .help = "How much higher table and shelves are than stated, if the steps use the jaws; drawn "
             "within 5 mm"},
    {"sim.cup_error", VECTOR(struct settings, sim.cup_error), DRAWN, .preset = "drawn, drawn",
     .help = "How far along x and y a standing cup is from its place; drawn within 2 mm"},
    {0},
};

static bool finish(struct settings *settings, struct key_origins *origins)
{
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
