/* identify, tune, learn and the predicted range, on the simulated so101. */
#include "support/check.h"
#include "support/loading.h"
#include "support/shell.h"
#include "tools/benchmarks/soft_arm.h"
#include "trial/forecast.h"

#define OPTIMAL                                                                                    \
    "across --set strategy=optimal --set limits.spill_risk=none --seed 3 --with "                  \
    "$SCRATCH/identified.yaml"

static double wave_of(const json_t *outcome)
{
    return number_in(outcome, "peak_wave_mm");
}

static void identify_finds_the_drawn_arm(void **state)
{
    json_t *found =
        shell_json("spillrig identify --plant sim --seed 3 --out $SCRATCH/identified.yaml --json");
    struct settings settings;
    struct error error;
    struct settings_sources sources = {.with = {text_in(found, "file")}, .with_count = 1};
    assert_succeeds(settings_load(&settings, &sources, &error), error);
    struct identification as_saved = {.payload = number_in(found, "payload_kg")};
    for (int j = 0; j < JOINTS; j++)
        as_saved.fit.models[j].servo = settings.rig.robot.servos[j];

    /* With the file or without it, the seed draws the same arm. */
    struct identify_errors errors = {0};
    note_errors(must_load("so101", NULL, NULL), 3, &as_saved, &errors);
    note_errors(&settings, 3, &as_saved, &errors);
    settings_free(&settings);
    assert_below(greater(errors.stiffness, errors.damping), 0.1);
    assert_below(errors.payload, 0.1);
    assert_below(errors.backlash, 0.2 * DEGREE);
    assert_below(errors.delay, 0.005);
    assert_int_equal(shell("grep -q 'Frequency response' %s", text_in(found, "page")).status, 0);
    (void)state;
}

static void identify_refuses_what_it_cannot_fit(void **state)
{
    const char *pushed =
        "spillrig sim across --set limits.spill_risk=none --set 'faults=[{torque: {target: 3, "
        "torque: 0.4, at: 1.5 s}}]' >/dev/null; ";
    const char *still = "spillrig sim across --set 'steps=[{dwell: 1 s}]' >/dev/null; ";
    for (int i = 0; i < 2; i++) {
        struct ran ran =
            shell("%s spillrig identify --from last --out $SCRATCH/poor.yaml", i ? still : pushed);
        assert_int_equal(ran.status, STATUS_FAIL);
        assert_contains(ran.err, i ? "moved too little" : "fit is poor");
        assert_int_equal(shell("test -e $SCRATCH/poor.yaml").status, 1);
    }
    assert_contains(shell("spillrig identify --plant sim --rig ideal").err, "nothing to identify");
    (void)state;
}

/* The greatest tilt late in a hold that began with a slip, rad. */
static void note_swing(void *context, struct runner *runner, const struct record *record)
{
    (void)runner;
    double *most = context;
    if (record->time > 2)
        *most = greater(*most, vec3_angle(record->truth.axis, VEC3_UP));
}

static double tilt_left(struct pid_gains gains, double scale)
{
    struct settings settings =
        *must_load("so101", "across", "steps=[{dwell: 2 s}]", "sim.mismatch=0",
                   "faults=[{slip: {turn: [0, 3 deg, 0], at: 0.1 s}}]", NULL);
    gains.kp *= scale, gains.ki *= scale, gains.kd *= scale;
    settings.control.tracking.gains = gains;
    struct error error;
    struct outcome outcome = {0};
    double most = 0;
    struct plan *plan = prepare_plan(&settings, NULL, &error);
    struct simulation simulation = {
        .settings = &settings, .plan = plan, .watch = note_swing, .context = &most};
    assert_succeeds(plan && simulate(&simulation, &outcome, &error), error);
    free(plan);
    return outcome.verdict == VERDICT_PASS ? most : INFINITY;
}

static void tuned_margins_hold_on_the_plant(void **state)
{
    struct tuning before, after;
    struct error error;
    assert_succeeds(tune(must_load("so101", "across", NULL), &before, &after, &error), error);
    assert_above(after.margins.gain, 6);
    assert_above(after.margins.phase, 45 * DEGREE);
    assert_below(after.settling, 0.6 * before.settling);
    assert_near(after.step[STEP_POINTS - 1], 1, 0.02);
    assert_below(tilt_left(after.gains, 2), 0.5 * DEGREE);
    assert_above(tilt_left(after.gains, 2 * pow(10, after.margins.gain / 20)), 1 * DEGREE);

    json_t *wild = shell_json("spillrig tune --set pid.ki=100 --out $SCRATCH/gains.yaml --json");
    assert_below(number_in(json_object_get(wild, "before"), "gain_margin_db"), 0);
    assert_above(number_in(json_object_get(wild, "after"), "gain_margin_db"), 6);
    (void)state;
}

/* A slice of the benchmark: geometric means over the standard moves, with a seed for each. */
static void feedforward_and_learning_cut_the_wave(void **state)
{
    enum { MOVES = COUNT_OF(standard_moves) };
    double first_gain = 1, last_gain = 1;
    for (int move = 0; move < MOVES; move++) {
        struct settings settings;
        struct error error;
        struct plan *plan = plan_standard(&settings, move, "sim.backlash=1deg", 1.1, &error);
        assert_succeeds(plan != NULL, error);
        struct settings alone = settings;
        alone.control.tracking.feedforward.enabled = false;
        double baseline = true_wave(&alone, plan, move + 1, 0, NULL);
        double first = true_wave(&settings, plan, move + 1, 0, NULL);
        double last = wave_after_learning(&settings, plan, move + 1, 10, &error);
        free(plan);
        settings_free(&settings);
        assert_below(last, first);
        first_gain *= pow(baseline / first, 1.0 / MOVES);
        last_gain *= pow(baseline / last, 1.0 / MOVES);
    }
    assert_above(first_gain, 2);
    assert_above(last_gain, 4);
    (void)state;
}

static void assert_within_joint_limits(const char *file)
{
    struct settings settings;
    struct error error;
    struct settings_sources sources = {.profile = "across",
                                       .with = {scratch_path("identified.yaml"), file},
                                       .with_count = 2,
                                       .set = {"strategy=optimal", "limits.spill_risk=none"},
                                       .set_count = 2};
    assert_succeeds(settings_load(&settings, &sources, &error), error);
    struct plan *plan = prepare_plan(&settings, NULL, &error);
    assert_succeeds(plan != NULL, error);
    const struct joint_limits *limits = &settings.rig.robot.limits;
    struct plan_cursor cursor;
    plan_cursor_begin(&cursor, plan);
    for (struct joint_state last = cursor.joints;
         plan_cursor_advance(&cursor, plan, &settings.rig, 0.005);) {
        struct joint_state joints = cursor.joints;
        correction_add(&settings.control.tracking.learned, cursor.time, &joints);
        for (int j = 0; j < JOINTS; j++) {
            assert_below(fabs(joints.speed[j]), limits->speed[j]);
            assert_below(fabs(joints.accel[j]), limits->accel[j]);
            assert_below(fabs(joints.accel[j] - last.accel[j]) / 0.005, limits->jerk[j]);
        }
        last = joints;
    }
    free(plan);
    settings_free(&settings);
}

static void what_is_learned_serves_its_own_profile_only(void **state)
{
    json_t *learned = shell_json("spillrig learn " OPTIMAL
                                 " --plant sim --runs 4 --out $SCRATCH/learned.yaml --json");
    const json_t *runs = json_object_get(learned, "runs");
    assert_int_equal(json_array_size(runs), 4);
    assert_within_joint_limits(text_in(learned, "file"));
    json_t *again = shell_json("spillrig sim " OPTIMAL " --with $SCRATCH/learned.yaml --json");
    assert_below(wave_of(again), 0.9 * wave_of(json_array_get(runs, 0)));
    assert_int_equal(shell("spillrig replay last").status, 0);

    static const char *const others[][2] = {{"cup.fill=50mm", "another profile"},
                                            {"servos.friction=0.06", "another rig"}};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        struct ran ran =
            shell("spillrig sim " OPTIMAL " --with $SCRATCH/learned.yaml --set %s", others[i][0]);
        assert_int_equal(ran.status, STATUS_BAD_INPUT);
        assert_contains(ran.err, others[i][1]);
    }
    (void)state;
}

static void the_predicted_range_holds_the_wave(void **state)
{
    struct settings settings;
    struct error error;
    struct forecast range = {0};
    struct plan *plan = plan_standard(&settings, 3, "sim.backlash=1deg", 1, &error);
    assert_succeeds(plan && forecast_plan(&settings, plan, &range, &error), error);
    int inside = 0, above_half = 0;
    for (int seed = 1; seed <= 30; seed++) {
        double wave = true_wave(&settings, plan, seed, 0, NULL);
        inside += wave >= range.low && wave <= range.high;
        above_half += wave > range.high / 2;
    }
    free(plan);
    settings_free(&settings);
    assert_above(inside, 27);
    assert_above(above_half, 15);
    (void)state;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identify_finds_the_drawn_arm),
        cmocka_unit_test(identify_refuses_what_it_cannot_fit),
        cmocka_unit_test(tuned_margins_hold_on_the_plant),
        cmocka_unit_test(feedforward_and_learning_cut_the_wave),
        cmocka_unit_test(what_is_learned_serves_its_own_profile_only),
        cmocka_unit_test(the_predicted_range_holds_the_wave),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
