/* The profiles of tests/scenarios, the keys that schedule faults, and the rehearsal. */
#include "support/check.h"
#include "support/shell.h"
#include "trial/prepare.h"
#include "trial/rehearse.h"
#include "trial/simulate.h"

#include <glob.h>
#include <stdlib.h>

static struct plan *load(struct settings *settings, const struct settings_sources *sources)
{
    struct error error;
    assert_succeeds(settings_load(settings, sources, &error), error);
    struct plan *plan = prepare_plan(settings, NULL, &error);
    assert_succeeds(plan != NULL, error);
    return plan;
}

static struct outcome run(const struct settings *settings, const struct plan *plan, uint64_t seed)
{
    struct outcome outcome;
    struct error error;
    assert_succeeds(simulate(&(struct simulation){settings, plan, .seed = seed}, &outcome, &error),
                    error);
    return outcome;
}

static void each_scenario_passes_with_its_fault_and_fails_without(void **unused)
{
    (void)unused;
    glob_t files;
    unsigned kinds = 0;
    assert_int_equal(glob("tests/scenarios/*.yaml", 0, NULL, &files), 0);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        struct settings settings;
        struct plan *plan =
            load(&settings, &(struct settings_sources){.profile = files.gl_pathv[i]});
        for (uint64_t seed = 1; seed <= 3; seed++) {
            struct outcome outcome = run(&settings, plan, seed);
            if (outcome.verdict != VERDICT_PASS)
                fail_msg("%s, seed %d: %s", files.gl_pathv[i], (int)seed, outcome.reason);
        }
        kinds |= 1U << settings.faults.items[0].kind;
        settings.faults.count = 0;
        if (run(&settings, plan, 1).verdict != VERDICT_FAIL)
            fail_msg("%s does not need its fault", files.gl_pathv[i]);
        free(plan);
        settings_free(&settings);
    }
    globfree(&files);
    assert_int_equal(kinds, (1U << INJECTION_KINDS) - 1);
}

static struct outcome run_with(struct settings_sources sources, uint64_t seed)
{
    struct settings settings;
    sources.profile = "across";
    while (sources.set[sources.set_count])
        sources.set_count++;
    struct plan *plan = load(&settings, &sources);
    const struct outcome outcome = run(&settings, plan, seed);
    free(plan);
    settings_free(&settings);
    return outcome;
}

static void frozen_readings_of_every_joint_are_no_jam(void **unused)
{
    (void)unused;
    const struct outcome outcome = run_with(
        (struct settings_sources){
            "ideal", .set = {"strategy=optimal", "rate=20", "limits.wave=2.7mm",
                             "cup={radius: 0.0415, fill: 0.098, height: 0.1122}",
                             "start=[0.251, 0.206, 0.27]", "steps=[move: [0.22, -0.236, 0.199]]",
                             "faults=[stuck: {target: arm, at: 0.27}]"}},
        147202);
    assert_int_equal(outcome.fault, FAULT_JOINT_FROZEN);
    assert_false(outcome.spilled);
}

static void a_wrist_that_crosses_its_play_has_not_leapt(void **unused)
{
    (void)unused;
    const struct outcome outcome = run_with(
        (struct settings_sources){"modbus-arm",
                                  .set = {"strategy=optimal", "rate=1000", "limits.spill_risk=none",
                                          "cup={radius: 0.0442, fill: 0.0375, height: 0.0623}",
                                          "start=[0.339, 0.156, 0.242]",
                                          "steps=[move: [0.235, -0.246, 0.245]]"}},
        117300);
    assert_string_equal(outcome.reason, "");
}

/* The pan gives way to its error, which would multiply that of its reading. */
static void a_small_error_in_the_pans_reading_does_not_shake_the_cup(void **unused)
{
    (void)unused;
    static const char *const faults[] = {
        "faults=[noise: {target: 1, at: 0.34, angle: 0.66 deg}]",
        "faults=[offset: {target: 1, at: 0.5, for: 0.15, angle: 0.86 deg}]"};
    for (size_t i = 0; i < 2 * COUNT_OF(faults); i++) {
        const struct outcome outcome = run_with(
            (struct settings_sources){
                "wx250", .set = {"strategy=level", "limits={wave: 6.6 mm, spill_risk: none}",
                                 "cup={radius: 0.04, fill: 0.058, height: 0.074}", faults[i / 2]}},
            1 + i);
        assert_below(outcome.figures.spill_risk, 0.6);
    }
}

/* With the IMU in doubt the wave is not known, and the force of the moment is no guide to it. */
static void a_brake_that_cannot_see_the_wave_takes_it_for_calm(void **unused)
{
    (void)unused;
    const struct outcome outcome = run_with(
        (struct settings_sources){
            "ideal",
            .set = {"strategy=optimal", "cup={radius: 0.0362, fill: 0.055, height: 0.0677}",
                    "start=[0.353, 0.029, 0.124]", "steps=[move: [0.289, -0.042, 0.134]]",
                    "faults=[offset: {target: imu, at: 0.149, gyro: [0, 0, 2 rad/s]}]"}},
        1);
    assert_int_equal(outcome.fault, FAULT_SHOCK);
    assert_below(outcome.figures.spill_risk, 0.5);
}

static void a_trial_with_a_fault_and_a_brake_replays_exactly(void **unused)
{
    (void)unused;
    assert_int_equal(
        shell("spillrig sim tests/scenarios/noise-joint.yaml --out $SCRATCH/a.ulg").status, 0);
    assert_true(json_is_true(
        json_object_get(shell_json("spillrig replay $SCRATCH/a.ulg --json"), "identical")));
}

static void a_fault_that_cannot_be_meant_is_refused(void **unused)
{
    (void)unused;
    static const char *const cases[][2] = {
        {"faults=[{dropout: {target: elbow}}]", "elbow_flex"},
        {"faults=[{jam: {target: imu}}]", "must be arm, 1 to 5"},
        {"faults=[{unplug: {target: 2}}]", "must be imu or arm"},
        {"faults=[{offset: {target: imu, angle: 2 deg}}]", "gyro or accel"},
        {"faults=[{noise: {target: 2}}]", "angle"},
        {"faults=[{delay: {target: arm, by: 2 s}}]", "above the limit"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct settings settings;
        struct error error;
        struct settings_sources sources = {
            .profile = "across", .set = {cases[i][0]}, .set_count = 1};
        assert_false(settings_load(&settings, &sources, &error));
        assert_contains(error.text, cases[i][1]);
    }
}

/* The plan is made first, so `spoil` stands for a rig that is not what it was made for. */
static const char *objection(const char *set, void (*spoil)(struct settings *),
                             struct permissions permissions)
{
    static struct error error;
    struct settings settings;
    struct plan *plan = load(
        &settings, &(struct settings_sources){
                       .profile = "across",
                       .set = {"strategy=level", "limits.spill_risk=none", "safety.arms=3", set},
                       .set_count = set ? 4 : 3});
    if (spoil)
        spoil(&settings);
    bool passed = rehearse(
        &(struct rehearsal){&settings, .plan = plan, .loaded = true, .permissions = permissions},
        &error);
    free(plan);
    settings_free(&settings);
    return passed ? "none" : error.text;
}

static void raise_table(struct settings *settings)
{
    settings->rig.scene.table = 0.079; /* the cup's bottom is planned at 0.08 */
}

static void weaken_elbow(struct settings *settings)
{
    settings->rig.robot.servos[2].stall_torque = 0.85;
}

static void rehearsal_refuses_what_would_do_harm(void **unused)
{
    (void)unused;
    const struct permissions none = {0}, all = {true, true};
    assert_string_equal(objection(NULL, NULL, none), "none");
    assert_contains(objection(NULL, raise_table, all), "touches the table");
    assert_contains(objection(NULL, weaken_elbow, all), "elbow_flex is overloaded");
}

static void only_the_command_line_permits_a_spill_or_a_fault(void **unused)
{
    (void)unused;
    const struct permissions spill = {.spill = true}, faults = {.faults = true}, all = {true, true};
    const char *brimming = "cup.height=60.5 mm", *dropout = "faults=[{dropout: {target: imu}}]";
    assert_contains(objection(brimming, NULL, faults), "--allow-spill");
    assert_string_equal(objection(brimming, NULL, spill), "none");
    assert_contains(objection(dropout, NULL, spill), "--allow-faults");
    assert_string_equal(objection(dropout, NULL, faults), "none");
    assert_contains(objection("faults=[{unplug: {target: arm, at: 1}}]", NULL, faults),
                    "with its faults");
    assert_contains(objection("faults=[{jam: {target: 1}}]", NULL, all), "only a simulated plant");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_scenario_passes_with_its_fault_and_fails_without),
        cmocka_unit_test(frozen_readings_of_every_joint_are_no_jam),
        cmocka_unit_test(a_wrist_that_crosses_its_play_has_not_leapt),
        cmocka_unit_test(a_small_error_in_the_pans_reading_does_not_shake_the_cup),
        cmocka_unit_test(a_brake_that_cannot_see_the_wave_takes_it_for_calm),
        cmocka_unit_test(a_trial_with_a_fault_and_a_brake_replays_exactly),
        cmocka_unit_test(a_fault_that_cannot_be_meant_is_refused),
        cmocka_unit_test(rehearsal_refuses_what_would_do_harm),
        cmocka_unit_test(only_the_command_line_permits_a_spill_or_a_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
