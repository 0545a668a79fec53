#include <limits.h>

#include "support/check.h"
#include "support/ride.h"

#define DT (1.0 / 300)

static struct settings settings;
static struct follower follower;

static struct ride begin(const char *rig, const char *set)
{
    struct error error;
    const struct settings_sources sources = {.rig = rig, .set = {set}, .set_count = set != NULL};
    assert_succeeds(settings_load(&settings, &sources, &error), error);
    const struct vec3 ready = robot_cup_pose(&settings.rig.robot, settings.rig.ready).position;
    const bool small = settings.rig.robot.joint_count == 5;
    struct ride ride = ride_begin_at(&settings, small ? (struct vec3){0.33, 0, 0.17} : ready, DT);
    ride_hand_over(&ride, &follower);
    return ride;
}

static int end(void **unused)
{
    (void)unused;
    settings_free(&settings);
    return 0;
}

static double distance(const struct ride *ride, struct vec3 target)
{
    return vec3_length(vec3_sub(ride->now.cup.pose.position, target));
}

/* Gives the RMS distance from the newest target. */
static double follow(struct ride *ride, enum stream_kind kind, uint64_t seed, double duration)
{
    struct stream stream = stream_begin(kind, ride->now.cup.pose.position, seed);
    double sum = 0;
    while (stream.time < duration) {
        const struct vec3 target = stream_next(&stream);
        assert_true(follower_set_target(&follower, target));
        ride_follower(ride, &follower, STREAM_PERIOD);
        sum += square(distance(ride, target)) * STREAM_PERIOD;
    }
    return sqrt(sum / stream.time);
}

static void assert_rests_within_limits(struct ride *ride)
{
    assert_below(ride_follower(ride, &follower, 8), 7);
    assert_true(joints_are_at_rest(&follower.joints));
    assert_below(vec3_angle(ride->now.cup.pose.rotation.z, VEC3_UP), 0.1 * DEGREE);
    assert_below(ride_use(ride), 1);
}

static void a_hand_is_followed_closely_and_the_last_target_reached(void **unused)
{
    (void)unused;
    struct ride ride = begin("ideal", NULL);
    assert_below(follow(&ride, STREAM_HAND, 1, 2.5), 0.012);
    assert_rests_within_limits(&ride);
    assert_below(distance(&ride, follower.targets.last), 0.0005);
    assert_string_equal(hindrance_describe(follower.hindrance, &ride.limits).text, "");
}

static void shaking_is_not_followed(void **unused)
{
    (void)unused;
    struct ride ride = begin("ideal", NULL);
    const double of_standing_still = hypot(0.015, 0.04) / sqrt(2);
    assert_below(follow(&ride, STREAM_SHAKE, 1, 2), 1.15 * of_standing_still);
    assert_below(ride_use(&ride), 1);
}

static void wild_targets_break_no_limit_of_any_arm(void **unused)
{
    static const char *const rigs[] = {"ideal", "so101", "ur5e", "panda"};
    for (size_t i = 0; i < COUNT_OF(rigs); i++) {
        struct ride ride = begin(rigs[i], NULL);
        follow(&ride, STREAM_WILD, i, 1.2);
        assert_above(distance(&ride, follower.origin), 0.03);
        assert_below(ride_use(&ride), 1);

        /* With no more updates, as if each were late, the last horizon stands and ends at rest. */
        const struct horizon *horizon = &follower.horizon;
        follower.targets.any = false;
        follower.polished = INT_MAX;
        const long updates = follower.updates;
        assert_below(ride_follower(&ride, &follower, 5), MAX_STEPS * horizon->dt);
        assert_int_equal(follower.updates, updates);
        assert_rests_within_limits(&ride);
        end(unused);
    }
}

static void a_target_out_of_reach_is_neared_and_the_arm_comes_back(void **unused)
{
    (void)unused;
    struct ride ride = begin("ideal", NULL);
    const struct joint_state first = ride.now.joints;
    assert_false(follower_set_target(&follower, (struct vec3){0.3, NAN, 0.2}));
    assert_false(follower_set_target(&follower, (struct vec3){INFINITY, 0, 0.2}));
    assert_false(follower_advance(&follower, DT));

    assert_true(follower_set_target(&follower, (struct vec3){1e300, 0, 0}));
    assert_rests_within_limits(&ride);
    assert_string_equal(hindrance_describe(follower.hindrance, &ride.limits).text, "out of reach");
    /* The shoulder's offset, the upper arm, the forearm, and the hand to the cup's surface. */
    assert_near(ride.now.cup.pose.position.x, 0.0692 + 0.1160 + 0.1350 + 0.1479, 0.005);

    follower_set_target(&follower, follower.origin);
    assert_rests_within_limits(&ride);
    for (int j = 0; j < settings.rig.robot.joint_count; j++)
        assert_near(follower.joints.angle[j], first.angle[j], 0.01);
}

/* The follower knows nothing of obstacles: it has them from the table of constraints. */
static void an_obstacle_stops_the_cup_and_is_named(void **unused)
{
    (void)unused;
    struct ride ride =
        begin("ideal", "obstacles=[{box: {centre: [0.35, 0.15, 0.15], size: [0.4, 0.04, 0.6]}}]");
    follower_set_target(&follower, (struct vec3){0.33, 0.15, 0.17});
    assert_rests_within_limits(&ride);
    assert_between(ride.now.cup.pose.position.y, 0.06, 0.13 - 0.03);
    assert_int_equal(follower.hindrance.progress, PROGRESS_BLOCKED);
    assert_int_equal(follower.hindrance.limit, LIMIT_OBSTACLE);
}

static void jogs_add_up_and_do_not_run_ahead(void **unused)
{
    (void)unused;
    struct ride ride = begin("so101", NULL);
    for (int i = 0; i < 6; i++) {
        assert_true(follower_jog(&follower, (struct vec3){0, 0.01, 0.002}));
        ride_follower(&ride, &follower, 0.05);
    }
    assert_false(follower_jog(&follower, (struct vec3){0, 0.08, 0}));
    assert_false(follower_jog(&follower, (struct vec3){NAN, 0, 0}));
    assert_rests_within_limits(&ride);
    assert_below(distance(&ride, vec3_add(follower.origin, (struct vec3){0, 0.06, 0.012})), 0.0005);
    assert_below(ride.wave[1], 0.0005);

    const struct vec3 further = {0.005, 0, 0}, aim = vec3_add(ride.now.cup.pose.position, further);
    ride_hand_over(&ride, &follower);
    assert_true(follower_jog(&follower, further));
    assert_rests_within_limits(&ride);
    assert_below(distance(&ride, aim), 1e-5);
}

static double speed_towards_a_jump(double risk)
{
    struct ride ride = begin("so101", NULL);
    const struct vec3 target = {0.33, 0.1, 0.17};
    follower_heed(&follower, risk, 0);
    assert_true(follower_set_target(&follower, target));
    ride_follower(&ride, &follower, 0.4);
    const double speed = ride.now.cup.velocity.y;
    if (risk > 0.5)
        assert_string_equal(hindrance_describe(follower.hindrance, &ride.limits).text,
                            "slowed by the wave limit");
    while (follower.clock < 5) { /* the wave has gone */
        follower_heed(&follower, 0, DT);
        ride_follower(&ride, &follower, DT);
    }
    assert_rests_within_limits(&ride);
    assert_below(distance(&ride, target), FOLLOWER_THERE);
    settings_free(&settings);
    return speed;
}

static void a_soft_arm_whose_wave_is_high_goes_gently_and_still_arrives(void **unused)
{
    (void)unused;
    assert_below(speed_towards_a_jump(0.8), 0.3 * speed_towards_a_jump(0.2));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_hand_is_followed_closely_and_the_last_target_reached, end),
        cmocka_unit_test_teardown(shaking_is_not_followed, end),
        cmocka_unit_test(wild_targets_break_no_limit_of_any_arm),
        cmocka_unit_test_teardown(a_target_out_of_reach_is_neared_and_the_arm_comes_back, end),
        cmocka_unit_test_teardown(an_obstacle_stops_the_cup_and_is_named, end),
        cmocka_unit_test_teardown(jogs_add_up_and_do_not_run_ahead, end),
        cmocka_unit_test(a_soft_arm_whose_wave_is_high_goes_gently_and_still_arrives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
