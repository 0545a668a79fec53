/* identify, tune and learn, on the simulated so101. */
#include <stdlib.h>

#include "model/dynamics.h"
#include "study/tuning/tune.h"
#include "support/check.h"
#include "support/loading.h"
#include "support/shell.h"
#include "trial/prepare.h"
#include "trial/simulate.h"

#define OPTIMAL "across --set strategy=optimal --set limits.spill_risk=none --seed 3"

static double wave_of(const json_t *outcome)
{
    return number_in(outcome, "peak_wave_mm");
}

static struct rig arm_of_seed(const struct settings *settings, uint64_t seed)
{
    struct plant *plant = sim_open(&(struct sim_start){&settings->rig, &settings->profile.payload,
                                                       &settings->sim, .seed = seed});
    struct rig rig = *sim_drawn_rig(plant);
    plant->ops->close(plant);
    return rig;
}

static void identify_finds_the_drawn_arm(void **state)
{
    json_t *found =
        shell_json("spillrig identify --plant sim --seed 3 --set limits.spill_risk=none "
                   "--out $SCRATCH/identified.yaml --json");
    struct settings settings;
    struct error error;
    struct settings_sources sources = {.with = {text_in(found, "file")}, .with_count = 1};
    assert_succeeds(settings_load(&settings, &sources, &error), error);
    const struct rig drawn = arm_of_seed(must_load("so101", NULL, NULL), 3);
    const struct rig again = arm_of_seed(&settings, 3);
    struct robot_frames frames;
    double load[MAX_JOINTS];
    robot_place(&drawn.robot, drawn.ready, &frames);
    robot_torques(&drawn.robot, &frames, &(struct joint_state){0}, load);
    assert_near(settings.rig.grasp.extra_mass, drawn.grasp.extra_mass, 0.02);
    for (int j = 0; j < drawn.robot.joint_count; j++) {
        const struct servo *real = &drawn.robot.servos[j], *fitted = &settings.rig.robot.servos[j];
        assert_near(fitted->stiffness / real->stiffness, 1, 0.1);
        assert_near(fitted->damping / real->damping, 1, 0.1);
        /* A joint whose load hardly varies shows its two frictions only as their sum. */
        assert_near(servo_friction(fitted, load[j], INFINITY),
                    servo_friction(real, load[j], INFINITY), 0.04);
        assert_near(fitted->backlash, real->backlash, 0.2 * DEGREE);
        assert_near(fitted->delay, real->delay, 0.002);
        /* With the file or without it, the seed draws the same arm. */
        assert_memory_equal(&again.robot.servos[j], real, sizeof *real);
    }
    settings_free(&settings);
    assert_int_equal(shell("grep -q 'Frequency response' %s", text_in(found, "page")).status, 0);
    (void)state;
}

/* Seeds 7 and 20 draw lightly damped arms, with two and three times the stated play. */
static void identify_finds_a_wide_play(void **state)
{
    for (int seed = 7; seed <= 20; seed += 13) {
        json_t *found =
            shell_json("spillrig identify --plant sim --seed %d --out $SCRATCH/wide%d.yaml --json",
                       seed, seed);
        struct settings settings;
        struct error error;
        struct settings_sources sources = {.with = {text_in(found, "file")}, .with_count = 1};
        assert_succeeds(settings_load(&settings, &sources, &error), error);
        const struct rig drawn = arm_of_seed(must_load("so101", NULL, NULL), seed);
        assert_above(drawn.robot.servos->backlash, 0.8 * DEGREE);
        assert_near(settings.rig.robot.servos->backlash / drawn.robot.servos->backlash, 1, 0.15);
        settings_free(&settings);
    }
    (void)state;
}

static void identify_refuses_what_it_cannot_fit(void **state)
{
    const char *pushed =
        "spillrig sim tour --set limits.spill_risk=none --set 'faults=[{torque: {target: 3, "
        "torque: 0.5, at: 3 s}}]' >/dev/null; ";
    const char *still = "spillrig sim across --set 'steps=[{dwell: 1 s}]' >/dev/null; ";
    for (int i = 0; i < 2; i++) {
        struct ran ran =
            shell("%s spillrig identify --from last --out $SCRATCH/poor.yaml", i ? still : pushed);
        assert_int_equal(ran.status, STATUS_FAIL);
        assert_contains(ran.err, i ? "moved too little" : "fit is poor");
        assert_int_equal(shell("test -e $SCRATCH/poor.yaml").status, 1);
    }
    assert_contains(shell("spillrig identify --plant sim --rig ideal").err, "no servos");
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
    /* The margin is the worst of all loads, poses and stuck motors; this arm has more. */
    assert_above(tilt_left(after.gains, 4 * pow(10, after.margins.gain / 20)), 1 * DEGREE);

    json_t *wild =
        shell_json("spillrig tune --rig so101 --set pid.ki=100 --out $SCRATCH/gains.yaml --json");
    assert_below(number_in(json_object_get(wild, "before"), "gain_margin_db"), 0);
    assert_above(number_in(json_object_get(wild, "after"), "gain_margin_db"), 6);

    struct ran ran = shell("spillrig tune --plant daemon --out $SCRATCH/none.yaml");
    assert_int_not_equal(ran.status, STATUS_PASS);
    assert_contains(ran.err, "daemon");
    assert_int_equal(shell("test -e $SCRATCH/none.yaml").status, 1);
    (void)state;
}

static void assert_within_joint_limits(const char *file)
{
    struct settings settings;
    struct error error;
    struct settings_sources sources = {.profile = "across",
                                       .with = {file},
                                       .with_count = 1,
                                       .set = {"strategy=optimal", "limits.spill_risk=none"},
                                       .set_count = 2};
    assert_succeeds(settings_load(&settings, &sources, &error), error);
    struct plan *plan = prepare_plan(&settings, NULL, &error);
    assert_succeeds(plan != NULL, error);
    const struct joint_limits *limits = &settings.rig.robot.limits;
    struct plan_cursor cursor;
    plan_cursor_begin(&cursor, plan);
    for (struct joint_state last = cursor.joints; plan_cursor_advance(&cursor, plan, 0.005);) {
        struct joint_state joints = cursor.joints;
        correction_add(&settings.control.tracking.learned, cursor.time, &joints);
        for (int j = 0; j < settings.rig.robot.joint_count; j++) {
            assert_below(fabs(joints.speed[j]), limits->speed[j]);
            assert_below(fabs(joints.accel[j]), limits->accel[j]);
            assert_below(fabs(joints.accel[j] - last.accel[j]) / 0.005, limits->jerk[j]);
        }
        last = joints;
    }
    free(plan);
    settings_free(&settings);
}

/* One run's wave is partly luck of where the pan rested in its play, so this takes six arms. */
static void learning_alone_brings_the_mean_wave_under_2_mm(void **state)
{
    double mean = 0;
    for (int seed = 1; seed <= 6; seed++) {
        json_t *learned = shell_json("spillrig learn " OPTIMAL " --seed %d --plant sim --runs 5 "
                                     "--out $SCRATCH/arm%d.yaml --json",
                                     seed, seed);
        mean += wave_of(json_array_get(json_object_get(learned, "runs"), 4)) / 6;
    }
    assert_below(mean, 2);
    (void)state;
}

static void what_is_learned_serves_its_own_profile_only(void **state)
{
    json_t *learned = shell_json("spillrig learn " OPTIMAL
                                 " --plant sim --runs 5 --out $SCRATCH/learned.yaml --json");
    const json_t *runs = json_object_get(learned, "runs");
    assert_int_equal(json_array_size(runs), 5);
    assert_within_joint_limits(text_in(learned, "file"));
    /* The last run had another resting place; this one has that of the first. */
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

static void optimal_crosses_in_a_second_as_shipped(void **state)
{
    const struct settings *settings = must_load("so101", "across", "strategy=optimal", NULL);
    struct error error;
    struct plan *plan = prepare_plan(settings, NULL, &error);
    assert_succeeds(plan != NULL, error);
    assert_below(plan ? plan_duration(plan) : NAN, 1.0);
    double mean = 0;
    for (uint64_t seed = 1; seed <= 30; seed++) {
        struct outcome outcome;
        assert_succeeds(
            simulate(&(struct simulation){settings, plan, .seed = seed}, &outcome, &error), error);
        assert_int_equal(outcome.verdict, VERDICT_PASS);
        mean += outcome.figures.peak_wave / 30;
    }
    free(plan);
    assert_below(mean, 0.003);
    (void)state;
}

/* Seed 51 sticks for long enough that a guard doubts its reading for a while. */
static void no_drawn_arm_jolts_its_cup_in_a_gentle_move(void **state)
{
    assert_int_equal(shell("spillrig sweep timed --trials 100").status, STATUS_PASS);
    (void)state;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(optimal_crosses_in_a_second_as_shipped),
        cmocka_unit_test(no_drawn_arm_jolts_its_cup_in_a_gentle_move),
        cmocka_unit_test(identify_finds_the_drawn_arm),
        cmocka_unit_test(identify_finds_a_wide_play),
        cmocka_unit_test(identify_refuses_what_it_cannot_fit),
        cmocka_unit_test(tuned_margins_hold_on_the_plant),
        cmocka_unit_test(learning_alone_brings_the_mean_wave_under_2_mm),
        cmocka_unit_test(what_is_learned_serves_its_own_profile_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
