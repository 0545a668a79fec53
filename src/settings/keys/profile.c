/* The keys of a profile: the strategy, its limits and the steps. */
#include "plan/strategy.h"
#include "settings/settings.h"
#include "settings/step_keys.h"

#define PROFILE(member) AT(struct settings, profile.member)
#define LEAST_WAVE 1e-5 /* m */
#define WAVE_OF_RIM 0.4

static const char *strategy_name(size_t index)
{
    return strategy_at(index) ? strategy_at(index)->name : NULL;
}

static void forget_start_joints(void *profile)
{
    ((struct profile *)profile)->start_joint_count = 0;
}

static const struct key start_keys[] = {
    {"at", VECTOR(struct profile, start), ANY_PLACE, .implied = true, .then = forget_start_joints,
     .help = "The centre of the still surface, in the base frame, by the pose nearest `ready`; [x, "
             "y, z] alone will do"},
    {"joints", ARRAY(struct profile, start_joints, start_joint_count), ANY_ANGLE,
     .help = "Instead, an angle for each joint"},
    {0},
};

static const struct key keys[] = {
    {"format", AT(struct settings, format), UNIT_NONE, 1, 1, "1",
     .help = "Version of the file format"},
    {"name", PROFILE(name), .help = "The profile's name; by default its file's"},
    {"strategy", PROFILE(strategy), .preset = "pendulum", .choice = strategy_name,
     .help = "How the cup is carried"},
    {"pendulum.ratio", PROFILE(pendulum_ratio), UNIT_NONE, 0.5, 50, "6",
     .help = "Length of the pendulum's rod over the cup's height"},
    {"speed", PROFILE(speed), UNIT_SHARE, 0.01, 1, "1",
     .help = "Share of full speed for every motion, as for a dry run"},
    {"limits.wave", PROFILE(limits.wave), UNIT_LENGTH, LEAST_WAVE, 0.5, "2 mm",
     .help = "Highest wave during a step; if not given, also at most 0.4 of the way to the rim"},
    {"limits.residual", AT(struct settings, residual), UNIT_LENGTH, 1e-6, 0.5, AUTO,
     .help = "Highest wave in the second after a step; auto is a quarter of limits.wave"},
    {"limits.corridor", PROFILE(limits.corridor), UNIT_LENGTH, 1e-4, 1, "20 mm",
     .help = "Furthest that the surface's centre strays from its path"},
    {"limits.heave", PROFILE(limits.heave), UNIT_SHARE, 0.01, 0.7, "0.3",
     .help = "The force along the cup stays within this share of 1 g"},
    {"limits.spread", PROFILE(limits.spread), UNIT_SHARE, 0, 0.3, "0.05",
     .help = "The wave limits hold with every frequency off by this share"},
    {"limits.spill_risk", PROFILE(limits.spill_risk), UNIT_SHARE, 0.01, 10, "0.5",
     NONE_IS(INFINITY),
     .help = "A soft arm is slowed until simulation shows less spill risk than this"},
    {"start", AT(struct settings, profile), .keys = start_keys,
     .help = "Where it begins: a place, or the joints' angles"},
    {"steps", LIST(struct settings, profile.steps, profile.step_count, STEPS_MAX),
     .keys = step_keys, .tagged = true, .help = "What to do, in order"},
    {0},
};

static bool finish(struct settings *settings, struct key_origins *origins)
{
    struct profile *profile = &settings->profile;
    if (!KEY_GIVEN(origins, profile->limits.wave))
        profile->limits.wave = clamp(WAVE_OF_RIM * payload_freeboard(&profile->payload), LEAST_WAVE,
                                     profile->limits.wave);
    profile->limits.residual =
        isnan(settings->residual) ? profile->limits.wave / 4 : settings->residual;
    settings->control.limits = profile->limits;
    const int angles = profile->start_joint_count;
    if (angles && angles != settings->chain.joint_count)
        return KEY_FAIL(origins, profile->start_joints[0],
                        "begins %d angles, but the arm has %d joints.", angles,
                        settings->chain.joint_count);
    const bool unplaced = profile->step_count && !angles && !KEY_GIVEN(origins, profile->start);
    if (unplaced && profile->steps->target_count)
        profile->start = profile->steps->targets->at;
    else if (unplaced && profile->steps->kind != STEP_TRAJECTORY &&
             profile->steps->kind != STEP_FOLLOW)
        return KEY_FAIL(origins, profile->steps, "need a start, such as start: [0.3, 0, 0.14].");
    profile->start_line = angles ? KEY_PLACE(origins, profile->start_joints[0]).line
                                 : KEY_PLACE(origins, profile->start).line;
    if (!steps_finish(profile->steps, profile->step_count, 0, &settings->chain, origins))
        return false;
    for (int j = 0; unplaced && profile->steps->waypoints && j < settings->chain.joint_count; j++)
        profile->start_joints[profile->start_joint_count++] =
            profile->steps->waypoints->joints.angle[j];
    return true;
}

const struct key_section profile_section = {"Profile", keys, finish};
