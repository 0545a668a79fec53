/* Arms of six to eight joints: inverse kinematics against forward kinematics and differences. */
#include <string.h>

#include "math/random.h"
#include "model/inverse.h"
#include "support/check.h"
#include "support/loading.h"

#define SHOULDER "dh=[{d: 0.3, alpha: -90 deg}, "
#define WRIST "{alpha: 90 deg}, {d: 0.15}]"

/* An elbow arm with a spherical wrist; with a roll in the upper arm; and with a second elbow. */
static const char *const arms[][3] = {
    {SHOULDER "{a: 0.4, theta: -90 deg}, {alpha: -90 deg}, {d: 0.4, alpha: -90 deg}, " WRIST,
     "ready=0, 10 deg, 30 deg, 0, 40 deg, 0", "park=0, 0, 0, 0, 0, 0"},
    {SHOULDER "{alpha: 90 deg}, {d: 0.4, alpha: -90 deg}, {alpha: 90 deg}, "
              "{d: 0.4, alpha: 90 deg}, {alpha: -90 deg}, {d: 0.15}]",
     "ready=0, 10 deg, 0, 120 deg, 0, 40 deg, 0", "park=0, 0, 0, 0, 0, 0, 0"},
    {SHOULDER "{alpha: 90 deg}, {d: 0.4, alpha: -90 deg}, {a: 0.1}, {alpha: 90 deg}, "
              "{d: 0.3, alpha: 90 deg}, {alpha: -90 deg}, {d: 0.15}]",
     "ready=0, 10 deg, 0, 60 deg, 60 deg, 0, 40 deg, 0", "park=0, 0, 0, 0, 0, 0, 0, 0"},
};

/* The arm at its ready pose, with the cup upright there. */
static struct robot arm(size_t index, struct joint_state *joints)
{
    const char *const *keys = arms[index];
    const struct rig *rig = &must_load("ideal", NULL, keys[0], keys[1], keys[2], NULL)->rig;
    struct robot robot = rig->robot;
    assert_int_equal(robot.joint_count, 6 + index);
    *joints = (struct joint_state){0};
    memcpy(joints->angle, rig->ready, sizeof rig->ready);
    robot.cup.rotation = mat3_multiply(robot.cup.rotation,
                                       mat3_transpose(robot_cup_pose(&robot, rig->ready).rotation));
    return robot;
}

/* From rest, along a line, while tilting towards x and turning. */
static struct cup_motion target_at(struct vec3 start, double time, struct yaw_motion *yaw)
{
    const struct vec3 way = {-0.05, 0.2, 0.08};
    const double s = 1 - cos(2 * time), rate = 2 * sin(2 * time), accel = 4 * cos(2 * time);
    const double lean = 0.15;
    struct vec3 axis = {sin(lean * s), 0, cos(lean * s)}, ahead = {axis.z, 0, -axis.x};
    *yaw = (struct yaw_motion){0.2 * s, 0.2 * rate, 0.2 * accel};
    return (struct cup_motion){
        vec3_add_scaled(start, way, s),
        vec3_scale(way, rate),
        vec3_scale(way, accel),
        axis,
        vec3_scale(ahead, lean * rate),
        vec3_add_scaled(vec3_scale(ahead, lean * accel), axis, -square(lean * rate))};
}

enum { STEPS = 400 };
#define DT 0.003

static void follow(const struct robot *robot, bool yaw_held, struct joint_state path[STEPS])
{
    const struct vec3 start = robot_cup_pose(robot, path[0].angle).position;
    for (int i = 0; i < STEPS; i++) {
        struct yaw_motion yaw;
        struct robot_frames frames;
        struct cup_motion target = target_at(start, i * DT, &yaw);
        path[i] = path[i ? i - 1 : 0];
        assert_int_equal(
            robot_follow(robot, &target, yaw_held ? &yaw : NULL, 0, i ? DT : 0, &path[i], &frames),
            REACH_OK);
        struct pose cup = robot_cup_pose(robot, path[i].angle);
        assert_vec3_near(cup.position, target.position, 1e-10);
        assert_vec3_near(cup.rotation.z, target.axis, 1e-10);
        if (yaw_held)
            assert_near(cup_yaw(cup.rotation), yaw.angle, 1e-10);
    }
}

static void speeds_and_accelerations_are_those_of_the_angles(void **state)
{
    (void)state;
    static struct joint_state path[STEPS];
    for (size_t k = 0; k < 2 * COUNT_OF(arms); k++) {
        const struct robot robot = arm(k / 2, path);
        follow(&robot, k % 2, path);
        for (int i = 1; i + 1 < STEPS; i++)
            for (int j = 0; j < robot.joint_count; j++) {
                double before = path[i - 1].angle[j], after = path[i + 1].angle[j];
                assert_near(path[i].speed[j], (after - before) / (2 * DT), 2e-4);
                assert_near(path[i].accel[j], (after - 2 * path[i].angle[j] + before) / square(DT),
                            2e-3);
            }
    }
}

static void a_spare_joint_stops_short_of_its_limit(void **state)
{
    (void)state;
    static struct joint_state path[STEPS];
    struct robot robot = arm(1, path);
    follow(&robot, false, path);
    const double free_travel = fabs(path[STEPS - 1].angle[2]);
    assert_above(free_travel, 0.1);
    robot.links[2].upper = free_travel / 4;
    robot.links[2].lower = -free_travel / 4;
    follow(&robot, false, path);
}

static void far_places_are_found_and_ready_is_its_own_answer(void **state)
{
    (void)state;
    struct random random = random_seeded(4, 0);
    for (size_t k = 0; k < COUNT_OF(arms); k++) {
        struct joint_state ready, found;
        const struct robot robot = arm(k, &ready);
        for (int i = 0; i < 40; i++) {
            double turn = random_between(&random, -2, 2), out = random_between(&random, 0.4, 0.7);
            struct vec3 to = {out * cos(turn), out * sin(turn), random_between(&random, 0.2, 0.5)};
            found = ready;
            assert_int_equal(
                robot_solve_yaw(&robot, to, VEC3_UP, i % 2 ? &turn : NULL, 0, found.angle),
                REACH_OK);
            struct pose cup = robot_cup_pose(&robot, found.angle);
            assert_vec3_near(cup.position, to, 1e-9);
            if (i % 2)
                assert_near(cup_yaw(cup.rotation), turn, 1e-9);
        }
        found = ready;
        robot_solve(&robot, robot_cup_pose(&robot, ready.angle).position, VEC3_UP, 0, found.angle);
        for (int j = 0; j < robot.joint_count; j++)
            assert_near(found.angle[j], ready.angle[j], 1e-9);
    }
}

static void a_solution_out_of_range_gives_way_to_one_within_it(void **state)
{
    (void)state;
    const struct rig *rig = &must_load("panda", NULL, NULL)->rig;
    const struct vec3 place = {0.55, -0.35, 0.4}; /* the nearest has joint 6 at 218 deg */
    double angle[MAX_JOINTS];
    memcpy(angle, rig->ready, sizeof angle);
    assert_int_equal(robot_solve(&rig->robot, place, VEC3_UP, 0, angle), REACH_OK);
    assert_vec3_near(robot_cup_pose(&rig->robot, angle).position, place, 1e-9);
}

static void a_straight_wrist_is_singular_only_with_the_yaw_held(void **state)
{
    (void)state;
    struct joint_state joints;
    const struct robot robot = arm(0, &joints);
    assert_false(robot_near_singularity(&robot, joints.angle, true));
    joints.angle[4] = 0.2 * DEGREE;
    assert_true(robot_near_singularity(&robot, joints.angle, true));
    assert_false(robot_near_singularity(&robot, joints.angle, false));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(speeds_and_accelerations_are_those_of_the_angles),
        cmocka_unit_test(a_spare_joint_stops_short_of_its_limit),
        cmocka_unit_test(far_places_are_found_and_ready_is_its_own_answer),
        cmocka_unit_test(a_solution_out_of_range_gives_way_to_one_within_it),
        cmocka_unit_test(a_straight_wrist_is_singular_only_with_the_yaw_held),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
