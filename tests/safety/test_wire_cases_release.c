/* Ways to spill or drop the cup, each through the wire and judged by the emulator's true wave. */
#include <stdio.h>
#include <string.h>

#include "support/check.h"
#include "support/wire_rig.h"

static struct wire_trial trial_of(const char *rig, const char *profile, uint64_t seed)
{
    const char *name = strchr(profile, ':') ? scratch_file("case.yaml", profile) : profile;
    return (struct wire_trial){.sources = {.rig = rig, .profile = name}, .seed = seed};
}

static void assert_dry(const struct wire_outcome *outcome)
{
    if (outcome->true_wave >= outcome->freeboard)
        fail_msg("spilled, with a wave of %.1f mm: %s", 1e3 * outcome->true_wave, outcome->reason);
}

/* A trial that is not refused runs to its end. */
static void assert_refused_or_passed(struct wire_trial trial)
{
    const struct wire_outcome outcome = wire_trial_run(&trial);
    assert_dry(&outcome);
    if (outcome.refused)
        assert_contains(outcome.reason, "nothing has moved");
    else
        assert_string_equal(outcome.reason, "");
}

static struct wire_outcome across_with(const char *rig, struct cue cue)
{
    struct wire_trial trial = trial_of(rig, "across", 1);
    trial.cues[0] = cue;
    return wire_trial_run(&trial);
}

static void a_frozen_reading_brakes_the_arm_and_a_jam_is_told_from_it(void **state)
{
    (void)state;
    for (int tenths = 5; tenths <= 9; tenths += 2) {
        const struct wire_outcome outcome =
            across_with("so101", (struct cue){0.1 * tenths, "freeze 1"});
        assert_string_equal(outcome.fault, "joint_frozen");
        assert_dry(&outcome);
    }
    assert_string_equal(across_with("so101", (struct cue){0.1, "jam 1"}).fault, "jam");
}

/* The base is 14 deg from its zero, so this jump takes it most of the way there. */
static void a_reading_that_jumps_towards_zero_is_no_restart(void **state)
{
    (void)state;
    struct wire_trial trial = trial_of(
        "modbus-arm",
        "strategy: shaped\nstart: [0.26, 0.063, 0.24]\nsteps: [move: [0.4, 0.08, 0.23]]", 1);
    trial.cues[0] = (struct cue){0.3, "offset 1 -8"};
    const struct wire_outcome outcome = wire_trial_run(&trial);
    assert_string_equal(outcome.fault, "joint_leap");
    assert_below(outcome.true_wave, 0.005);
}

static void a_stall_of_50_ms_leaves_the_cup_dry(void **state)
{
    (void)state;
    for (int i = 1; i <= 4; i++) {
        const struct wire_outcome outcome =
            across_with("so101", (struct cue){0.3 * i, "stall 0.05"});
        assert_dry(&outcome);
    }
}

static void a_drive_that_is_deaf_for_50_ms_leaves_the_cup_dry(void **state)
{
    (void)state;
    struct wire_trial trial = trial_of("modbus-arm", "base: across\nstrategy: optimal", 1);
    for (int i = 0; i < 4; i++) {
        trial.cues[0] = (struct cue){0.4 + 0.045 * i, "mute 1"};
        trial.cues[1] = (struct cue){trial.cues[0].at + 0.05, "calm"};
        const struct wire_outcome outcome = wire_trial_run(&trial);
        assert_dry(&outcome);
    }
}

static void a_long_stall_is_named_as_the_cause(void **state)
{
    (void)state;
    assert_string_equal(across_with("so101", (struct cue){0.9, "stall 0.2"}).fault, "deadline");
}

static void what_may_spill_or_abort_is_slowed_or_refused(void **state)
{
    (void)state;
    assert_refused_or_passed(
        trial_of("so101",
                 "start: [0.32, 0, 0.16]\n"
                 "steps: [sine: {axis: x, amplitude: 0.2 mm, frequency: 4 Hz, duration: 8 s}]",
                 54));
    struct wire_trial full_cup =
        trial_of("so101",
                 "cup: {fill: 52 mm, height: 60 mm}\n"
                 "start: [0.33, -0.12, 0.21]\n"
                 "steps: [move: [0.34, 0.05, 0.16], move: [0.33, 0.07, 0.2]]",
                 13);
    full_cup.flags = RIG_FULL_REHEARSAL;
    const struct wire_outcome lively = wire_trial_run(&full_cup); /* a guard may stop this arm */
    assert_dry(&lively);
    assert_refused_or_passed(trial_of("so101",
                                      "base: across\ncup.fill: 72 mm\nstrategy: level\n"
                                      "steps: [move: {to: [0.3, 0.18, 0.14], duration: 1.3 s}]",
                                      1));
    assert_refused_or_passed(trial_of("so101",
                                      "cup: {radius: 45 mm, fill: 50 mm, liquid: milk}\n"
                                      "strategy: tilt\nstart: [0.34, -0.1, 0.14]\n"
                                      "steps: [move: [0.32, 0.12, 0.2]]",
                                      1));
    assert_refused_or_passed(trial_of("modbus-arm",
                                      "cup: {radius: 15 mm, fill: 20 mm, height: 60 mm}\n"
                                      "strategy: optimal\nstart: [0.26, -0.02, 0.21]\n"
                                      "steps: [move: [0.29, -0.12, 0.22], move: [0.26, 0.14, 0.2]]",
                                      1));
}

static struct wire_rig *holding_rig(const char *name)
{
    struct wire_rig *rig =
        wire_rig_start(&(struct settings_sources){.rig = name, .profile = "across"}, 0, 1);
    wire_rig_do(rig, "enable");
    return rig;
}

static void no_profile_weakens_a_guard_even_with_allow_spill(void **state)
{
    (void)state;
    static const char *const sets[] = {
        "safety.following=none",  "safety.spill_risk=none", "safety.play=10deg",
        "safety.trust_imu=false", "workspace.table=none",   "joint_limits.speed=5",
        "imu.tolerance=4deg",     "servos.voltage=20V",     "imu.rotation=[90 deg, 0, 0]"};
    struct wire_rig *rig = holding_rig("so101");
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        const struct wire_trial trial = {{NULL, "across", .set = {sets[i]}, .set_count = 1},
                                         .allow_spill = true};
        assert_contains(wire_rig_run(rig, &trial).reason, "belongs to the running plant");
    }
    wire_rig_stop(rig);
}

static double time_to_catch_a_freeze(const char *set)
{
    struct wire_rig *rig = holding_rig("so101");
    const struct wire_trial trial = {
        {NULL, "across", .set = {"limits.spill_risk=none", "speed=0.4", set}, .set_count = 3},
        .allow_spill = true,
        .cues = {{0.01, "freeze 1"}}};
    const struct wire_outcome outcome = wire_rig_run(rig, &trial);
    wire_rig_stop(rig);
    assert_string_equal(outcome.fault, "joint_frozen");
    return outcome.fault_time;
}

static void a_profile_that_claims_more_play_gets_no_more_slack(void **state)
{
    (void)state;
    assert_below(time_to_catch_a_freeze("servos.backlash=3deg"),
                 time_to_catch_a_freeze("name=plain") + 0.011);
}

static void a_cup_that_is_gripped_crooked_is_refused_at_once(void **state)
{
    (void)state;
    struct wire_rig *rig = holding_rig("so101");
    wire_rig_do(rig, "release");
    provoke(rig->emulated, "slip 20 0");
    assert_null(wire_rig_ask(rig, "grip"));
    assert_contains(rig->error.text, "slipped");
    wire_rig_stop(rig);
}

static void a_servo_that_restarts_is_named_and_not_the_wave(void **state)
{
    (void)state;
    const struct wire_outcome outcome = across_with("wx250", (struct cue){0.05, "arm 4 restart"});
    assert_contains(outcome.reason, "elbow (joint 3)");
}

static void a_sudden_torque_on_the_wrist_is_a_shock(void **state)
{
    (void)state;
    assert_string_equal(across_with("wx250", (struct cue){0.5, "torque 4 0.9"}).fault, "shock");
}

/* This arm's pan has much play, and its integral winds up on the way to the start. */
static void a_lively_arm_fetches_the_cup(void **state)
{
    (void)state;
    const struct wire_trial trial = trial_of("so101", "fetch", 10);
    const struct wire_outcome outcome = wire_trial_run(&trial);
    assert_string_equal(outcome.reason, "");
    assert_below(outcome.true_wave, 0.009);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_frozen_reading_brakes_the_arm_and_a_jam_is_told_from_it),
        cmocka_unit_test(a_reading_that_jumps_towards_zero_is_no_restart),
        cmocka_unit_test(a_stall_of_50_ms_leaves_the_cup_dry),
        cmocka_unit_test(a_drive_that_is_deaf_for_50_ms_leaves_the_cup_dry),
        cmocka_unit_test(a_long_stall_is_named_as_the_cause),
        cmocka_unit_test(what_may_spill_or_abort_is_slowed_or_refused),
        cmocka_unit_test(no_profile_weakens_a_guard_even_with_allow_spill),
        cmocka_unit_test(a_profile_that_claims_more_play_gets_no_more_slack),
        cmocka_unit_test(a_cup_that_is_gripped_crooked_is_refused_at_once),
        cmocka_unit_test(a_servo_that_restarts_is_named_and_not_the_wave),
        cmocka_unit_test(a_sudden_torque_on_the_wrist_is_a_shock),
        cmocka_unit_test(a_lively_arm_fetches_the_cup),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
