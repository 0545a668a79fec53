#include "math/random.h"
#include "motion/trajectory.h"
#include "plan/brake.h"
#include "plan/jog.h"
#include "settings/settings.h"
#include "support/check.h"

#include <stdlib.h>

#define DT 0.001

/* A cup on an arm that follows its reference exactly, and all that is seen of their motion. */
struct ride {
    struct carrier carrier;
    struct payload_waves waves;
    struct payload_stepper stepper;
    struct mat3 axes;
    struct joint_state joints;
    double angles[2][MAX_JOINTS]; /* the last ones, newest first */
    int count;
    double time, wave, use, trespass;
    struct cup_motion cup;
    bool outside;
};

struct bench {
    struct settings settings;
    struct plan *plan;
    struct ride ride;
};

static void bench_open(struct bench *bench, const char *rig, const char *const *sets)
{
    struct settings_sources sources = {.rig = rig, .profile = "across"};
    for (; *sets; sets++)
        sources.set[sources.set_count++] = *sets;
    struct error error;
    struct settings *settings = &bench->settings;
    assert_succeeds(settings_load(settings, &sources, &error), error);
    bench->plan =
        plan_profile(&(struct plan_request){.rig = &settings->rig, &settings->profile}, &error);
    assert_succeeds(bench->plan != NULL, error);
    double start[MAX_JOINTS];
    plan_start(bench->plan, start);
    bench->ride = (struct ride){{&settings->rig, &settings->profile.payload, .loaded = true},
                                .axes = MAT3_IDENTITY,
                                .joints = joints_at_rest(start)};
    payload_stepper_init(&bench->ride.stepper, &settings->profile.payload, DT, 1);
}

static void bench_close(struct bench *bench)
{
    free(bench->plan);
    settings_free(&bench->settings);
}

/* Limits are judged by differences of the angles alone, so that a jump cannot hide. */
static void ride_on(struct ride *ride, const struct joint_state *joints)
{
    const struct rig *rig = ride->carrier.rig;
    for (int j = 0; j < JOINTS; j++) {
        double a = joints->angle[j], b = ride->angles[0][j], c = ride->angles[1][j];
        if (ride->count >= 3) {
            ride->use = greater(ride->use, fabs(a - b) / DT / rig->robot.limits.speed[j]);
            ride->use =
                greater(ride->use, fabs(a - 2 * b + c) / square(DT) / rig->robot.limits.accel[j]);
            ride->use = greater(ride->use, fabs(joints->accel[j] - ride->joints.accel[j]) / DT /
                                               rig->robot.limits.jerk[j]);
        }
        ride->angles[1][j] = b;
        ride->angles[0][j] = a;
    }
    struct robot_frames frames;
    ride->cup = cup_motion_raised(carrier_bob(&ride->carrier, joints, &frames),
                                  carrier_depth(&ride->carrier));
    struct body_motion body = robot_motion(&frames, joints);
    struct slosh_drive drive = slosh_drive_of(&body);
    ride->axes = body.pose.rotation;
    ride->wave = greater(
        ride->wave, payload_step(ride->carrier.payload, &ride->stepper, &ride->waves, &drive).wave);
    ride->trespass = greater(ride->trespass, carrier_trespass(&ride->carrier, &frames));
    ride->outside |= robot_outside_range(&rig->robot, joints->angle) >= 0;
    ride->joints = *joints;
    ride->count++;
}

/* Brakes, then waits for half a second. Gives the ride with the time that the brake took. */
static struct ride stopped(struct ride ride)
{
    struct brake brake;
    ride.time = ride.use = 0;
    carrier_take_wave(&ride.carrier, &ride.waves, ride.axes, 0);
    brake_begin(&brake, &ride.carrier, &ride.joints);
    while (brake_advance(&brake, &ride.carrier, DT)) {
        ride_on(&ride, &brake.joints);
        ride.time += DT;
        assert_below(ride.time, 5);
    }
    struct joint_state rest = joints_at_rest(brake.joints.angle);
    for (int i = 0; i < 500; i++)
        ride_on(&ride, &rest);
    return ride;
}

/* The worst of stopping at every `every`th millisecond of a plan. */
static struct ride worst_stop(const char *rig, const char *const *sets, int every)
{
    struct bench bench;
    bench_open(&bench, rig, sets);
    struct plan_cursor cursor;
    struct ride worst = {0};
    plan_cursor_begin(&cursor, bench.plan);
    for (int i = 1; plan_cursor_advance(&cursor, bench.plan, &bench.settings.rig, DT); i++) {
        ride_on(&bench.ride, &cursor.joints);
        if (i % every)
            continue;
        struct ride ride = stopped(bench.ride);
        assert_false(ride.outside);
        assert_below(vec3_angle(ride.cup.axis, VEC3_UP), 0.2 * DEGREE);
        worst.time = greater(worst.time, ride.time);
        worst.wave = greater(worst.wave, ride.wave);
        worst.use = greater(worst.use, ride.use);
        worst.trespass = greater(worst.trespass, ride.trespass);
    }
    bench_close(&bench);
    assert_below(worst.use, 1.005);
    return worst;
}

static void the_tilt_sweep_stops_quickly_and_calmly_from_any_instant(void **unused)
{
    (void)unused;
    struct ride worst = worst_stop("ideal", (const char *[]){"strategy=tilt", NULL}, 10);
    assert_between(worst.time, 0.3, 0.65);
    assert_below(worst.wave, 0.005);
}

static void every_strategy_stops_calmly(void **unused)
{
    (void)unused;
    static const char *const strategies[] = {"strategy=pendulum", "strategy=level",
                                             "strategy=shaped", "strategy=tilt",
                                             "strategy=optimal"};
    static const char *const moves[][2] = {
        {"start=[0.30, -0.18, 0.14]", "steps=[{move: {to: [0.30, 0.18, 0.14]}}]"},
        {"start=[0.28, 0, 0.14]", "steps=[{move: {to: [0.44, 0, 0.14]}}]"},
        {"start=[0.30, 0.15, 0.26]", "steps=[{move: {to: [0.32, -0.15, 0.09]}}]"}};
    for (size_t i = 0; i < COUNT_OF(strategies); i++)
        for (size_t k = 0; k < COUNT_OF(moves); k++) {
            const char *sets[] = {strategies[i], moves[k][0], moves[k][1], NULL};
            struct ride worst = worst_stop("ideal", sets, 97);
            assert_below(worst.wave, 0.005);
            assert_below(worst.time, 0.8);
        }
}

static void a_dive_for_the_table_stops_above_it(void **unused)
{
    (void)unused;
    static const char *const rigs[] = {"so101", "wx250", "modbus-arm"};
    for (size_t i = 0; i < COUNT_OF(rigs); i++) {
        const char *sets[] = {"strategy=tilt", "start=[0.33, 0.05, 0.28]",
                              "steps=[{move: {to: [0.33, -0.05, 0.075]}}]", NULL};
        assert_below(worst_stop(rigs[i], sets, 41).trespass, 0.001);
    }
}

/* No plan leads to most of these states, and few can be stopped without a spill. */
static void any_motion_at_all_ends_at_rest_within_the_limits(void **unused)
{
    (void)unused;
    struct bench bench;
    bench_open(&bench, "so101", (const char *[]){"strategy=level", NULL});
    const struct rig *rig = &bench.settings.rig;
    struct random random = random_seeded(1, 1);
    for (int i = 0; i < 100; i++) {
        struct ride ride = bench.ride;
        for (int j = 0; j < JOINTS; j++) {
            const struct link *link = &rig->robot.links[j];
            ride.joints.angle[j] =
                i % 2 ? random_between(&random, link->lower + 0.5, link->upper - 0.5)
                      : rig->ready[j] + random_between(&random, -0.3, 0.3);
            ride.joints.speed[j] = random_between(&random, -0.8, 0.8) * rig->robot.limits.speed[j];
            ride.joints.accel[j] = random_between(&random, -1, 1) * rig->robot.limits.accel[j];
        }
        ride = stopped(ride);
        assert_false(ride.outside);
        assert_below(ride.use, 1.005);
    }
    bench_close(&bench);
}

static void jog_on(struct ride *ride, struct jog *jog, double time)
{
    for (int i = 0; i < time / DT && jog_advance(jog, &ride->carrier, DT); i++)
        ride_on(ride, &jog->joints);
}

static void jogs_add_up_and_raise_no_wave(void **unused)
{
    (void)unused;
    struct bench bench;
    bench_open(&bench, "so101", (const char *[]){"strategy=level", NULL});
    struct ride *ride = &bench.ride;
    struct vec3 aim = bench.settings.profile.start;
    struct random random = random_seeded(2, 1);
    struct jog jog;
    assert_true(jog_begin(&jog, &ride->carrier, &ride->joints));
    for (int i = 0; i < 40; i++) {
        struct vec3 further = {i % 3 == 0 ? random_between(&random, -0.01, 0.01) : 0,
                               i % 3 == 1 ? 0.02 : 0, i % 3 == 2 ? 0.005 : 0};
        assert_true(jog_further(&jog, &ride->carrier, further));
        aim = vec3_add(aim, further);
        jog_on(ride, &jog, random_between(&random, 0.03, 0.5));
    }
    jog_on(ride, &jog, 10);
    struct joint_state rest = joints_at_rest(ride->joints.angle);
    ride_on(ride, &rest);
    assert_vec3_near(ride->cup.position, aim, 1e-5);
    assert_below(ride->wave, 0.0002);
    assert_below(ride->use, 0.55);
    bench_close(&bench);
}

static void a_held_key_stops_short_of_the_table_and_of_the_arms_reach(void **unused)
{
    (void)unused;
    static const struct vec3 keys[] = {{0, 0, -0.01}, {0.01, 0, 0}, {-0.01, 0, 0}, {0, 0, 0.01}};
    struct bench bench;
    bench_open(&bench, "so101", (const char *[]){"strategy=level", NULL});
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        struct ride ride = bench.ride;
        struct jog jog;
        assert_true(jog_begin(&jog, &ride.carrier, &ride.joints));
        for (int press = 0; press < 60; press++) {
            jog_further(&jog, &ride.carrier, keys[i]);
            jog_on(&ride, &jog, 0.1);
        }
        jog_on(&ride, &jog, 10);
        assert_above(vec3_length(vec3_sub(ride.cup.position, bench.settings.profile.start)), 0.05);
        assert_false(ride.outside);
        assert_below(ride.trespass, 0.0005);
        assert_below(ride.use, 0.55);
        assert_false(jog_further(&jog, &ride.carrier, (struct vec3){NAN, 0, 0}));
    }
    bench_close(&bench);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tilt_sweep_stops_quickly_and_calmly_from_any_instant),
        cmocka_unit_test(every_strategy_stops_calmly),
        cmocka_unit_test(a_dive_for_the_table_stops_above_it),
        cmocka_unit_test(any_motion_at_all_ends_at_rest_within_the_limits),
        cmocka_unit_test(jogs_add_up_and_raise_no_wave),
        cmocka_unit_test(a_held_key_stops_short_of_the_table_and_of_the_arms_reach),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
