/* Figures, verdicts and `expect:`, on records whose answers are known. */
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "log/signals.h"
#include "support/check.h"
#include "support/shell.h"
#include "trial/recorder.h"

/* 1 s of approach, 2 s of motion and 1.5 s at rest, at 100 Hz. The freeboard is 20 mm. */
enum { STEPS_BEGIN = 100, MOTION_ENDS = 300, TICKS = 450 };

struct story {
    const char *expect;
    enum plant_kind plant;
    double peak; /* of the wave at 1 s, m; 0 for 8 mm */
    double approach_wave, dip, height;
    enum fault_cause fault; /* at 0.5 s */
    bool stopped, no_imu;
    const char *log;
    int killed_at; /* tick */
};

static bool load(struct settings *settings, const struct story *story, struct error *error)
{
    char text[512];
    snprintf(text, sizeof text,
             "rate: 100\ncup.height: %g\nstart: [0.3, 0, 0.14]\nsteps: [dwell: 1]\nexpect: {%s}\n",
             story->height != 0 ? story->height : 0.08, story->expect ? story->expect : "");
    struct settings_sources sources = {.rig = "ideal",
                                       .profile = scratch_file("judged.yaml", text)};
    return settings_load(settings, &sources, error);
}

static void tell(const struct story *story, int tick, struct record *record)
{
    int step = tick - STEPS_BEGIN;
    bool moving = step >= 0 && tick < MOTION_ENDS - 1, faulted = story->fault && step >= 50;
    double wave = step < 0      ? story->approach_wave
                  : step == 100 ? (story->peak != 0 ? story->peak : 0.008)
                  : tick == 350 ? 0.003
                  : tick == 420 ? 0.004
                                : 0.001;
    double freeboard = (story->height != 0 ? story->height : 0.08) - 0.06;
    double tilt = moving ? 10 * DEGREE : 0, error = tick % 2 ? 2 * DEGREE : 0;
    struct vec3 axis = {sin(tilt + error), 0, cos(tilt + error)};
    *record = (struct record){
        .now = 50 + tick * 0.01,
        .time = greater(step * 0.01, 0),
        .phase = step < 0 ? PHASE_APPROACH
                 : moving ? PHASE_MOTION
                          : PHASE_SETTLE,
        .last = tick == TICKS - 1,
        .stopped = story->stopped || faulted,
        .freeboard = 0.02,
        .joint_count = 5,
        .has_truth = story->plant == PLANT_SIM,
        .truth = {.axis = axis,
                  .wave = wave,
                  .spill_risk = wave / freeboard,
                  .wave_range = wave / 0.03,
                  .axial_force = step == 70 ? 1 - story->dip : 1},
        .control = {
            .moving = moving,
            .fault = {faulted ? story->fault : FAULT_NONE, -1, 51.5, 0},
            .estimate = {.wave = wave / 2, .spill_risk = wave / 2 / freeboard, .cup.axis = axis},
            .tracking.reference_axis = {sin(tilt), 0, cos(tilt)}}};
    record->control.estimate.bound = (struct wave_peak){wave, .risk = wave / freeboard};
    record->sensors.joints[0].temperature = NAN;
}

static struct outcome judged(struct story story)
{
    struct settings settings;
    struct error error;
    assert_succeeds(load(&settings, &story, &error), error);
    settings.rig.imu.fitted = !story.no_imu;
    settings.expect.onset = 0.4;
    struct recorder *recorder = recorder_open(
        &(struct recorder_request){.settings = &settings, .plant = story.plant, .path = story.log},
        &error);
    static struct record record;
    for (int tick = 0; tick < TICKS; tick++) {
        tell(&story, tick, &record);
        assert_true(recorder_add(recorder, &record));
        if (story.killed_at && tick == story.killed_at)
            raise(SIGKILL);
    }
    struct outcome outcome;
    recorder_finish(recorder, &outcome);
    settings_free(&settings);
    return outcome;
}

static void assert_ruling(struct story story, enum verdict verdict, const char *reason)
{
    struct outcome outcome = judged(story);
    assert_contains(outcome.reason, reason);
    assert_string_equal(verdict_name(outcome.verdict), verdict_name(verdict));
}

static void a_real_trial_whose_bound_reaches_the_rim_does_not_pass(void **state)
{
    (void)state;
    assert_ruling((struct story){.plant = PLANT_HARDWARE, .peak = 0.019}, VERDICT_PASS, "");
    assert_ruling((struct story){.plant = PLANT_HARDWARE, .peak = 0.021}, VERDICT_FAIL,
                  "may have spilled: the wave is estimated at 10.5 mm");
}

static void figures_count_from_the_steps(void **state)
{
    (void)state;
    struct outcome outcome = judged((struct story){.approach_wave = 0.015});
    assert_int_equal(outcome.verdict, VERDICT_PASS);
    assert_near(outcome.figures.duration, 2, 1e-9);
    assert_near(outcome.figures.logged, 4.49, 1e-9);
    assert_near(outcome.first_motion, 1, 1e-9);
    assert_near(outcome.figures.peak_wave, 0.008, 1e-12);
    assert_near(outcome.figures.peak_wave_est, 0.004, 1e-12);
    assert_near(outcome.figures.residual_wave, 0.003, 1e-12);
    assert_near(outcome.figures.spill_risk, 0.4, 1e-9);
    assert_near(outcome.figures.max_tilt, 12 * DEGREE, 1e-12);
    assert_near(outcome.figures.rms_tilt_error, sqrt(2) * DEGREE, 1e-12);
}

static void hardware_figures_are_labelled_estimates(void **state)
{
    (void)state;
    struct story story = {.plant = PLANT_HARDWARE, .no_imu = true, .log = scratch_path("real.ulg")};
    assert_near(judged(story).figures.peak_wave, 0.004, 1e-12);
    const char *shown = shell("spillrig show %s", story.log).out;
    assert_contains(shown, "4.000 mm (estimate)");
    assert_contains(shown, "12.00 deg (from the joints)");
    assert_null(strstr(shown, "SIMULATED"));
    assert_contains(shell("spillrig list %s", story.log).out, "*4.000");
}

static void spills_and_leaving_the_model_fail(void **state)
{
    (void)state;
    assert_ruling((struct story){.peak = 0.0199}, VERDICT_PASS, "");
    assert_ruling((struct story){.peak = 0.0201}, VERDICT_FAIL, "reached 20.1 mm at 1.00 s");
    assert_ruling((struct story){.approach_wave = 0.03}, VERDICT_FAIL, "on the way to the start");
    assert_ruling((struct story){.peak = 0.031, .height = 0.12}, VERDICT_FAIL, "cup's radius");
    assert_ruling((struct story){.dip = 0.69}, VERDICT_PASS, "");
    assert_ruling((struct story){.dip = 0.71}, VERDICT_FAIL, "0.29 g at 0.70 s");
    assert_ruling((struct story){.peak = NAN}, VERDICT_FAIL, "range of the liquid model");
}

static void stops_and_faults_abort_unless_expected(void **state)
{
    (void)state;
    const enum fault_cause silent = FAULT_IMU_SILENT;
    assert_ruling((struct story){.stopped = true}, VERDICT_ABORTED, "Stopped");
    assert_ruling((struct story){.fault = silent}, VERDICT_ABORTED, "0.50 s");
    assert_ruling((struct story){.fault = silent, .peak = 0.03}, VERDICT_FAIL, "Spilled");
    const char *expect = "fault: imu_silent, within: 100 ms";
    assert_ruling((struct story){expect, .fault = silent}, VERDICT_PASS, "");
    assert_ruling((struct story){expect, .fault = silent, .peak = 0.03}, VERDICT_FAIL, "Spilled");
    assert_ruling((struct story){expect, .fault = FAULT_TILT}, VERDICT_ABORTED,
                  "expected imu_silent");
    assert_ruling((struct story){.expect = expect}, VERDICT_FAIL, "there was none");
    assert_ruling((struct story){"fault: imu_silent, within: 90 ms", .fault = silent}, VERDICT_FAIL,
                  "took 0.100 s");
}

static void bounds_hold_figures_and_signals(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"spill_risk: {max: 41 %}, duration: {min: 2, max: 2 s}", ""},
        {"peak_wave: {max: 0.0081}, peak_wave_mm: {max: 8.1}, wave_mm: {max: 1 cm}", ""},
        {"tilt: {max: 0.21 rad}, max_tilt_deg: {min: 11.9}, axial_force: {min: 0.9}", ""},
        {"spill_risk: {max: 0.39}", "spill_risk was 0.400; expected at most 0.39."},
        {"residual_wave: {min: 4 mm}", "residual_wave_mm was 3.000; expected at least 4."},
        {"wave: {max: 7 mm}", "wave_mm was 8.000 at 1.00 s; expected at most 7."},
        {"q1_temperature: {max: 50}", "gave no q1_temperature_degc"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_ruling((struct story){.expect = cases[i][0]},
                      *cases[i][1] ? VERDICT_FAIL : VERDICT_PASS, cases[i][1]);
}

static void bad_expectations_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"spil_risk: {max: 1}", "Did you mean \"spill_risk\"?"},
        {"tilt: {max: 3}", "deg"},
        {"peak_wave: {max: 3 kg}", "expect.peak_wave.max"},
        {"peak_wave: {min: 3 mm, max: 2 mm}", "above its max"},
        {"peak_wave: {}", "needs a bound"},
        {"fault: imu_silnt", "imu_silent"},
        {"within: 1 s", "needs expect.fault"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct settings settings;
        struct error error;
        assert_false(load(&settings, &(struct story){.expect = cases[i][0]}, &error));
        assert_contains(error.text, cases[i][1]);
        assert_contains(error.text, "judged.yaml:5:");
    }
}

static void a_killed_trial_loses_under_a_second(void **state)
{
    (void)state;
    struct story story = {.log = scratch_path("killed.ulg"), .killed_at = 249};
    pid_t child = fork();
    if (child == 0)
        judged(story);
    int status = 0;
    assert_true(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    json_t *shown = shell_json("spillrig show %s --json", story.log);
    assert_string_equal(text_in(shown, "verdict"), "aborted");
    assert_between(number_in(shown, "logged_s"), 2.49 - 0.25, 2.49);
    assert_near(number_in(shown, "peak_wave_mm"), 8, 1e-6);
    assert_near(number_in(json_object_get(shown, "marks"), "first_motion_s"), 1, 1e-9);
}

static void the_manual_names_every_signal_and_figure(void **state)
{
    (void)state;
    const char *manual =
        shell("cat docs/trials.md; spillrig keys --markdown | sed -n '/^## Signals/,$p'").out;
    for (size_t i = 0; i < signal_count; i++) {
        assert_ptr_equal(signal_named(signals[i].field.name), &signals[i]);
        if (signals[i].help)
            assert_contains(manual, signals[i].field.name);
    }
    for (size_t i = 0; i < FIGURES; i++)
        assert_contains(manual, figure_table[i].name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_real_trial_whose_bound_reaches_the_rim_does_not_pass),
        cmocka_unit_test(figures_count_from_the_steps),
        cmocka_unit_test(hardware_figures_are_labelled_estimates),
        cmocka_unit_test(spills_and_leaving_the_model_fail),
        cmocka_unit_test(stops_and_faults_abort_unless_expected),
        cmocka_unit_test(bounds_hold_figures_and_signals),
        cmocka_unit_test(bad_expectations_are_refused),
        cmocka_unit_test(a_killed_trial_loses_under_a_second),
        cmocka_unit_test(the_manual_names_every_signal_and_figure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
