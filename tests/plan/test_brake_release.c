#include <stdlib.h>

#include "plan/plan.h"
#include "support/check.h"
#include "support/ride.h"

#define DT 0.002

static struct settings settings;
static struct follower follower;

struct stop {
    double time, wave, use; /* s, m, and of the arm's limits */
};

static struct stop stop(struct ride ride)
{
    ride.usage = usage_none();
    ride_hand_over(&ride, &follower);
    const double time = ride_follower(&ride, &follower, 5);
    assert_true(joints_are_at_rest(&follower.joints));
    for (int i = 0; i < 0.3 / DT; i++)
        ride_on(&ride, &follower.joints);
    if (follower.hanging)
        assert_below(vec3_angle(ride.now.cup.pose.rotation.z, VEC3_UP), 0.2 * DEGREE);
    return (struct stop){time, ride.wave[1], ride.usage.of[usage_worst(&ride.usage, ARM_LIMITS)]};
}

/* The worst of stopping at even intervals through a plan. */
static struct stop worst_stop(struct settings_sources sources, double interval)
{
    struct error error;
    sources.profile = "across";
    assert_succeeds(settings_load(&settings, &sources, &error), error);
    struct plan *plan =
        plan_profile(&(struct plan_request){.rig = &settings.rig, &settings.profile}, &error);
    assert_succeeds(plan != NULL, error);
    struct plan_cursor cursor;
    plan_cursor_begin(&cursor, plan);
    struct ride ride = ride_begin(&settings, cursor.joints.angle, DT);
    struct stop worst = {0};
    for (int i = 1; plan_cursor_advance(&cursor, plan, DT); i++) {
        ride_on(&ride, &cursor.joints);
        if (i % lround(interval / DT))
            continue;
        const struct stop one = stop(ride);
        worst = (struct stop){greater(worst.time, one.time), greater(worst.wave, one.wave),
                              greater(worst.use, one.use)};
    }
    free(plan);
    settings_free(&settings);
    return worst;
}

static void every_strategy_stops_quickly_and_calmly(void **unused)
{
    (void)unused;
    static const char *const strategies[] = {"strategy=pendulum", "strategy=level",
                                             "strategy=shaped", "strategy=tilt",
                                             "strategy=optimal"};
    for (size_t i = 0; i < COUNT_OF(strategies); i++) {
        const struct stop worst =
            worst_stop((struct settings_sources){"ideal", .set = {strategies[i]}, .set_count = 1},
                       i < 4 ? 0.1 : 0.01);
        assert_between(worst.time, 0.3, 0.55);
        assert_below(worst.wave, 0.003);
        assert_below(worst.use, 1.005);
    }
}

static void a_dive_for_the_table_stops_above_it(void **unused)
{
    (void)unused;
    static const char *const rigs[] = {"so101", "wx250", "modbus-arm"};
    for (size_t i = 0; i < COUNT_OF(rigs); i++) {
        const struct settings_sources sources = {
            rigs[i],
            .set = {"strategy=tilt", "start=[0.33, 0.05, 0.28]",
                    "steps=[{move: {to: [0.33, -0.05, 0.075]}}]"},
            .set_count = 3};
        assert_below(worst_stop(sources, 0.15).use, 1.005);
    }
}

/* No plan leads to most of these states, and few can be stopped without a spill. */
static void any_motion_at_all_ends_at_rest_within_the_joints_limits(void **unused)
{
    (void)unused;
    struct error error;
    assert_succeeds(settings_load(&settings, &(struct settings_sources){.rig = "so101"}, &error),
                    error);
    const struct robot *robot = &settings.rig.robot;
    struct random random = random_seeded(1, 1);
    for (int i = 0; i < 12; i++) {
        struct joint_state joints = {0};
        for (int j = 0; j < robot->joint_count; j++) {
            const struct link *link = &robot->links[j];
            joints.angle[j] = i % 2 ? random_between(&random, link->lower + 0.5, link->upper - 0.5)
                                    : settings.rig.ready[j] + random_between(&random, -0.3, 0.3);
            joints.speed[j] = random_between(&random, -0.8, 0.8) * robot->limits.speed[j];
            joints.accel[j] = random_between(&random, -1, 1) * robot->limits.accel[j];
        }
        struct ride ride = ride_begin(&settings, joints.angle, DT);
        for (int back = 0; back < 3; back++)
            for (int j = 0; j < robot->joint_count; j++)
                ride.angles[back][j] -=
                    back * DT * (joints.speed[j] - back * DT * joints.accel[j] / 2);
        ride.now.joints = joints;
        ride_hand_over(&ride, &follower);
        assert_below(ride_follower(&ride, &follower, 5), 2);
        assert_true(joints_are_at_rest(&follower.joints));
        const unsigned of_joints = RATE_LIMITS | LIMIT_BIT(LIMIT_RANGE);
        assert_below(ride.usage.of[usage_worst(&ride.usage, of_joints)], 1.005);
    }
    settings_free(&settings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_strategy_stops_quickly_and_calmly),
        cmocka_unit_test(a_dive_for_the_table_stops_above_it),
        cmocka_unit_test(any_motion_at_all_ends_at_rest_within_the_joints_limits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
