/* The continuous half of the tick: PID, attitude, observer and feed-forward. */
#include <stdlib.h>

#include "math/rotation.h"
#include "settings/csv.h"
#include "support/check.h"
#include "support/loading.h"
#include "support/shell.h"
#include "trial/simulate.h"

#define SWEEP "steps=[{move: {to: [0.30, 0.18, 0.14], duration: 1.8 s}}]"
#define LIGHTLY_DAMPED "servos={model: generic, friction: 0.0524, delay: 4 ms}"
#define SLIP "faults=[{slip: {turn: [2.4 deg, -1.8 deg, 0], at: 0.2 s}}]"

/* What a test wants to know of a simulated trial. */
struct seen {
    const struct settings *settings;
    struct outcome outcome;
    double estimated_wave, end_tilt;
    struct estimator alone; /* given no joints after the first tick */
    double squares, squares_alone, ticks;
};

static void watch(void *context, struct runner *runner, const struct record *record)
{
    struct seen *seen = context;
    const struct control_setup *setup = &runner->control.setup;
    bool first = !seen->alone.loaded;
    if (first)
        estimator_configure(&seen->alone, &setup->rig, &setup->payload, true);
    struct estimator_input input = {.rig = &setup->rig,
                                    .payload = &setup->payload,
                                    .sensors = &record->sensors,
                                    .trust = {.imu = true},
                                    .now = record->now};
    struct estimate alone = {0};
    estimator_update(&seen->alone, &input, &alone);

    seen->estimated_wave = greater(seen->estimated_wave, record->control.estimate.wave);
    seen->end_tilt = vec3_angle(record->truth.axis, VEC3_UP);
    if (record->phase != PHASE_MOTION)
        return;
    seen->squares += square(vec3_angle(record->control.estimate.cup.axis, record->truth.axis));
    seen->squares_alone += square(vec3_angle(alone.cup.axis, record->truth.axis));
    seen->ticks++;
}

static const struct seen *trial(const struct settings *settings, int seed)
{
    static struct seen seen;
    struct error error;
    seen = (struct seen){.settings = settings};
    struct plan *plan = plan_profile(
        &(struct plan_request){.rig = &settings->rig, .profile = &settings->profile}, &error);
    assert_succeeds(plan != NULL, error);
    struct simulation simulation = {
        .settings = settings, .plan = plan, .seed = seed, .watch = watch, .context = &seen};
    assert_succeeds(simulate(&simulation, &seen.outcome, &error), error);
    free(plan);
    return &seen;
}

static double mean_wave(const struct settings *settings)
{
    enum { SEEDS = 5 };
    double sum = 0;
    for (int seed = 1; seed <= SEEDS; seed++)
        sum += log(trial(settings, seed)->outcome.figures.peak_wave);
    return exp(sum / SEEDS);
}

static void pid_terms_follow_their_definitions(void **state)
{
    const struct pid_gains gains = {.kp = 2, .ki = 3, .kd = 0.5, .filter = 0.05, .limit = 100};
    struct pid pid = {0};
    double output = 0;
    for (int i = 1; i <= 1000; i++) {
        output = pid_update(&pid, &gains, 0.001 * i, 0.001);
        if (i == 50)
            assert_near(pid.d, 0.5 * (1 - exp(-1)), 0.005);
    }
    assert_near(output, 2 + 3 * 0.5 + 0.5, 0.005);
    assert_true(pid_update(&pid, &gains, 1, 0) == output);
    (void)state;
}

static void pid_leaves_its_limit_as_soon_as_the_error_turns(void **state)
{
    const struct pid_gains gains = {.kp = 0.1, .ki = 5, .limit = 0.2};
    struct pid pid = {0};
    for (int i = 0; i < 1000; i++)
        assert_below(pid_update(&pid, &gains, 1, 0.01), 0.2);
    assert_near(pid.i, 0.1, 1e-9);
    assert_below(pid_update(&pid, &gains, -0.1, 0.01), 0.1);
    (void)state;
}

static void pid_brings_a_slipped_cup_back(void **state)
{
    const char *dwell = "steps=[{dwell: 2 s}]";
    for (int seed = 1; seed <= 3; seed++) {
        assert_below(trial(must_load("so101", "across", dwell, SLIP, NULL), seed)->end_tilt,
                     0.5 * DEGREE); /* what its stiction can hold the wrist off by */
        const struct settings *off =
            must_load("so101", "across", dwell, SLIP, "pid={kp: 0, ki: 0, kd: 0}", NULL);
        assert_near(trial(off, seed)->end_tilt, 3 * DEGREE,
                    0.5 * DEGREE); /* a sticky wrist may slip by as much */
    }
    (void)state;
}

static void pendulum_leaves_less_wave_than_level(void **state)
{
    double level = mean_wave(must_load("so101", "across", SWEEP, "strategy=level", NULL));
    double pendulum = mean_wave(must_load("so101", "across", SWEEP, NULL));
    print_message("1.8 s sweep on so101: level %.2f mm, pendulum %.2f mm\n", 1e3 * level,
                  1e3 * pendulum);
    assert_below(pendulum, 0.8 * level);
    (void)state;
}

static void feedforward_makes_a_known_arm_follow_within_two_steps(void **state)
{
    const struct settings *known = must_load(
        "so101", "across", SWEEP, "sim={mismatch: 0, backlash: 0}", "imu.fitted=false", NULL);
    assert_below(trial(known, 1)->outcome.figures.rms_tilt_error,
                 2 * known->rig.robot.servos[0].resolution);
    const struct settings *off =
        must_load("so101", "across", SWEEP, "sim={mismatch: 0, backlash: 0}",
                  "control.feedforward=false", NULL);
    assert_above(trial(off, 1)->outcome.figures.rms_tilt_error, 0.5 * DEGREE);
    (void)state;
}

static void friction_that_is_not_as_stated_is_learned_on_the_way(void **state)
{
    const char *slick = "sim={mismatch: 0, centre: {load_friction: 0}}";
    double learned =
        mean_wave(must_load("so101", "across", SWEEP, slick, "servos.uncertainty=0.15", NULL));
    assert_below(learned, 0.85 * mean_wave(must_load("so101", "across", SWEEP, slick, NULL)));
    (void)state;
}

static void any_arm_tilts_its_cup_as_asked_and_mostly_by_its_wrist(void **state)
{
    static const char *const rigs[] = {"so101", "ur5e", "panda"};
    const double tilt[TILT_AXES] = {0.002, -0.001};
    for (size_t i = 0; i < COUNT_OF(rigs); i++) {
        const struct rig *rig = &must_load(rigs[i], NULL, NULL)->rig;
        struct robot_frames frames;
        double angle[MAX_JOINTS] = {0}, made[TILT_AXES];
        robot_place(&rig->robot, rig->ready, &frames);
        joints_for_tilt(&frames, tilt, angle);
        assert_below(fabs(angle[0]) + fabs(angle[1]), 0.0003);
        for (int j = 0; j < rig->robot.joint_count; j++)
            angle[j] += rig->ready[j];
        struct vec3 axis =
            mat3_unapply(frames.cup.rotation, robot_cup_pose(&rig->robot, angle).rotation.z);
        made[0] = -axis.y, made[1] = axis.x;
        for (int k = 0; k < TILT_AXES; k++)
            assert_near(made[k], tilt[k], 2e-5);
    }
    (void)state;
}

static void a_slow_pan_does_not_rattle(void **state)
{
    const char *slow = "steps=[{move: {to: [0.30, 0.18, 0.14], duration: 5 s}}]";
    assert_below(mean_wave(must_load("so101", "across", slow, NULL)), 0.003);
    /* The rattle is that of a lightly damped servo with much play, as stored rigs describe. */
    assert_below(mean_wave(must_load("so101", "across", slow, LIGHTLY_DAMPED, NULL)), 0.003);
    assert_above(
        mean_wave(must_load("so101", "across", slow, LIGHTLY_DAMPED, "control.give=0", NULL)),
        0.01);
    assert_below(
        trial(must_load("modbus-arm", "across", slow, "rate=20", "servos.delay=75ms", NULL), 1)
            ->outcome.figures.peak_wave,
        0.003);
    (void)state;
}

static void observer_reads_the_wave_at_every_rate(void **state)
{
    static const char *const cases[] = {"rate=20", "rate=200", "rate=1000", "imu.rate=1000",
                                        "imu.fitted=false"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct settings *settings =
            must_load("so101", "across", "strategy=level", "sim.liquid_spread=0", cases[i],
                      "steps=[{move: {to: [0.30, 0.18, 0.14], duration: 1.5 s}}]", NULL);
        const struct seen *seen = trial(settings, 2);
        assert_between(seen->estimated_wave / seen->outcome.figures.peak_wave, 0.9, 1.3);
    }
    (void)state;
}

static void observer_reads_no_wave_at_rest(void **state)
{
    const char *dwell = "steps=[{dwell: 15 s}]";
    assert_below(trial(must_load("so101", "across", dwell, NULL), 3)->estimated_wave, 0.0007);
    assert_below(
        trial(must_load("so101", "across", dwell, "imu.fitted=false", NULL), 3)->estimated_wave,
        0.0007);
    (void)state;
}

static void joints_halve_the_tilt_error_of_the_imu(void **state)
{
    const struct settings *settings =
        must_load("so101", "across", "strategy=tilt", "steps.1.duration=1.47 s", NULL);
    double with = 0, alone = 0;
    for (int seed = 1; seed <= 10; seed++) {
        const struct seen *seen = trial(settings, seed);
        assert_below(sqrt(seen->squares / seen->ticks), 0.3 * DEGREE);
        with += seen->squares / seen->ticks / 10;
        alone += seen->squares_alone / seen->ticks / 10;
    }
    print_message("RMS tilt error: %.2f deg with the joints, %.2f alone\n", sqrt(with) / DEGREE,
                  sqrt(alone) / DEGREE);
    assert_below(sqrt(with), sqrt(alone) / 2);
    (void)state;
}

static void a_gyro_that_zeroes_itself_does_not_drift(void **state)
{
    struct imu_sample sample = {.gyro = {0.01, 0, 0}, .accel = {0, 0, GRAVITY}};
    struct attitude attitude = {0};
    attitude_start(&attitude, MAT3_IDENTITY, &sample, true);
    for (int i = 1; i < 4000; i++) {
        sample.time = i * 0.005;
        sample.gyro.x = i < 1000 ? 0.01 : 0;
        attitude_advance(&attitude, &sample, STILLNESS_STILL);
        attitude_correct(&attitude, (struct vec3){0}, &MAT3_IDENTITY);
        assert_below(vec3_angle(attitude.rotation.z, VEC3_UP), 0.02 * DEGREE);
    }
    assert_near(attitude.gyro_bias.x, 0.01, 1e-4);
    (void)state;
}

/* Rows are t, gyro, accelerometer, true quaternion, moving. */
static double inclination_error(const double (*rows)[12], size_t count)
{
    const struct settings *settings =
        must_load("so101", NULL, "imu.rate=285.7", "imu.delay=1.75ms", NULL);
    static struct sensors sensors;
    struct estimator estimator = {0};
    estimator_configure(&estimator, &settings->rig, &settings->profile.payload, true);
    double squares = 0, scored = 0;
    for (size_t i = 0; i < count; i++) {
        const double *row = rows[i];
        for (int j = 0; j < MIN_JOINTS; j++)
            sensors.joints[j].fresh = i == 0;
        sensors.imu_count = 1;
        sensors.imu[0] =
            (struct imu_sample){row[0], {row[1], row[2], row[3]}, {row[4], row[5], row[6]}};
        struct estimator_input input = {.rig = &settings->rig,
                                        .payload = &settings->profile.payload,
                                        .sensors = &sensors,
                                        .trust = {.imu = true},
                                        .now = row[0]};
        estimator_update(&estimator, &input, &(struct estimate){0});
        if (row[11] != 1 || isnan(row[7]))
            continue;
        /* A gyro's sample is its mean over a period, so it tells of half a period ago. */
        struct vec3 since = vec3_scale(estimator.attitude.rate, settings->rig.imu.delay);
        struct mat3 now = mat3_multiply(estimator.attitude.rotation, rotation_from_vector(since));
        struct mat3 truth =
            rotation_from_quaternion((struct quaternion){row[7], row[8], row[9], row[10]});
        squares += square(vec3_angle(mat3_unapply(now, VEC3_UP), mat3_unapply(truth, VEC3_UP)));
        scored++;
    }
    return sqrt(squares / scored);
}

static void imu_alone_is_near_the_best_published_filter(void **state)
{
    static const struct {
        const char *file;
        double vqf; /* deg RMS */
    } recordings[] = {{"imu/02_slow_rotation_B.csv", 0.384},
                      {"imu/10_slow_translation_A.csv", 0.287},
                      {"imu/15_fast_translation_A.csv", 0.406},
                      {"imu/21_fast_combined.csv", 1.586}};
    static const char *const names[] = {"t",  "gx", "gy", "gz", "ax", "ay",
                                        "az", "qw", "qx", "qy", "qz", "moving"};
    struct csv_column columns[COUNT_OF(names)];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        columns[i] = (struct csv_column){.name = names[i], .gaps = true};
    for (size_t i = 0; i < COUNT_OF(recordings); i++) {
        struct csv_request request = {outside_data(recordings[i].file), columns, COUNT_OF(columns),
                                      100000};
        struct error error;
        size_t count = 0;
        void *rows = csv_load(&request, &count, &error);
        assert_succeeds(rows != NULL, error);
        double rms = inclination_error(rows, count) / DEGREE;
        free(rows);
        print_message("%s: %.3f deg; VQF %.3f\n", recordings[i].file, rms, recordings[i].vqf);
        assert_below(rms, 1.25 * recordings[i].vqf);
    }
    (void)state;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pid_terms_follow_their_definitions),
        cmocka_unit_test(pid_leaves_its_limit_as_soon_as_the_error_turns),
        cmocka_unit_test(pid_brings_a_slipped_cup_back),
        cmocka_unit_test(pendulum_leaves_less_wave_than_level),
        cmocka_unit_test(feedforward_makes_a_known_arm_follow_within_two_steps),
        cmocka_unit_test(friction_that_is_not_as_stated_is_learned_on_the_way),
        cmocka_unit_test(any_arm_tilts_its_cup_as_asked_and_mostly_by_its_wrist),
        cmocka_unit_test(a_slow_pan_does_not_rattle),
        cmocka_unit_test(observer_reads_the_wave_at_every_rate),
        cmocka_unit_test(observer_reads_no_wave_at_rest),
        cmocka_unit_test(joints_halve_the_tilt_error_of_the_imu),
        cmocka_unit_test(a_gyro_that_zeroes_itself_does_not_drift),
        cmocka_unit_test(imu_alone_is_near_the_best_published_filter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
