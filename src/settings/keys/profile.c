/* The keys of a profile: the strategy, its limits and the steps. */
#include "plan/strategy.h"
#include "settings/keys.h"
#include "settings/settings.h"
#include "settings/step_keys.h"

#define PROFILE(member) AT(struct settings, profile.member)
#define LEAST_WAVE 1e-5 /* m */
#define WAVE_OF_RIM 0.4

static const char *strategy_name(size_t index)
{
    return strategy_at(index) ? strategy_at(index)->name : NULL;
}

static bool forget_start_joints(void *profile, struct error *error)
{
    (void)error;
    ((struct profile *)profile)->start_joint_count = 0;
    return true;
}

static const struct key start_keys[] = {
    {"at", KEY_NUMBER, VECTOR(struct profile, start), ANY_PLACE, .implied = true,
     .then = forget_start_joints,
     .help = "The centre of the still surface, in the base frame, by the pose nearest `ready`; "
             "[x, y, z] alone will do"},
    {"joints", KEY_NUMBER, ARRAY(struct profile, start_joints, start_joint_count),
     .unit = UNIT_ANGLE, .least = -4 * M_PI, .most = 4 * M_PI,
     .help = "Instead, an angle for each joint"},
    {0},
};

static const struct key keys[] = {
    {"format", KEY_INTEGER, AT(struct settings, format), .least = 1, .most = 1, .preset = "1",
     .help = "Version of the file format"},
    {"name", KEY_TEXT, PROFILE(name), .help = "The profile's name; by default its file's"},
    {"strategy", KEY_TEXT, PROFILE(strategy), .choice = strategy_name, .preset = "pendulum",
     .help = "How the cup is carried"},
    {"pendulum.ratio", KEY_NUMBER, PROFILE(pendulum_ratio), .least = 0.5, .most = 50, .preset = "6",
     .help = "Length of the pendulum's rod over the cup's height"},
    {"speed", KEY_NUMBER, PROFILE(speed), .unit = UNIT_SHARE, .least = 0.01, .most = 1,
     .preset = "1", .help = "Share of full speed for every motion, as for a dry run"},
    {"limits.wave", KEY_NUMBER, PROFILE(limits.wave), .unit = UNIT_LENGTH, .least = LEAST_WAVE,
     .most = 0.5, .preset = "2 mm",
     .help = "Highest wave during a step; if not given, also at most 0.4 of the way to the rim"},
    {"limits.residual", KEY_NUMBER, AT(struct settings, residual), .unit = UNIT_LENGTH,
     .least = 1e-6, .most = 0.5, .word = "auto", .word_value = NAN, .preset = "auto",
     .help = "Highest wave in the second after a step; auto is a quarter of limits.wave"},
    {"limits.corridor", KEY_NUMBER, PROFILE(limits.corridor), .unit = UNIT_LENGTH, .least = 1e-4,
     .most = 1, .preset = "20 mm",
     .help = "Furthest that the surface's centre strays from its path"},
    {"limits.heave", KEY_NUMBER, PROFILE(limits.heave), .unit = UNIT_SHARE, .least = 0.01,
     .most = 0.7, .preset = "0.3",
     .help = "The force along the cup stays within this share of 1 g"},
    {"limits.spread", KEY_NUMBER, PROFILE(limits.spread), .unit = UNIT_SHARE, .most = 0.3,
     .preset = "0.05", .help = "The wave limits hold with every frequency off by this share"},
    {"limits.spill_risk", KEY_NUMBER, PROFILE(limits.spill_risk), .unit = UNIT_SHARE, .least = 0.01,
     .most = 10, NONE_IS(INFINITY), .preset = "0.5",
     .help = "A soft arm is slowed until simulation shows less spill risk than this"},
    {"start", KEY_RECORD, AT(struct settings, profile), .keys = start_keys,
     .help = "Where it begins: a place, or the joints' angles"},
    {"steps", KEY_TAGGED, LIST(struct settings, profile.steps, profile.step_count, STEPS_MAX),
     .keys = step_keys, .help = "What to do, in order"},
    {0},
};

static bool finish(void *record, struct key_origins *origins)
{
    struct settings *settings = record;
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
    if (!steps_finish(profile->steps, profile->step_count, &settings->chain, origins))
        return false;
    for (int j = 0; unplaced && profile->steps->waypoints && j < settings->chain.joint_count; j++)
        profile->start_joints[profile->start_joint_count++] =
            profile->steps->waypoints->joints.angle[j];
    return true;
}

const struct key_section profile_section = {"Profile", keys, finish};
