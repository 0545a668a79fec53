/* Kinematics against the SO-101's published poses, and dynamics against the laws of mechanics. */
#include <string.h>

#include "math/random.h"
#include "math/rotation.h"
#include "model/dynamics.h"
#include "model/inverse.h"
#include "support/check.h"
#include "support/loading.h"

enum { FIVE = 5 }; /* joints of the arms here; test_spare_joints.c has the others */

static const double carrying[MAX_JOINTS] = {0, -30 * DEGREE, 40 * DEGREE, -10 * DEGREE,
                                            -87.211 * DEGREE};

static struct joint_state random_state(struct random *random, const double around[MAX_JOINTS])
{
    struct joint_state joints = {0};
    for (int j = 0; j < FIVE; j++) {
        joints.angle[j] = around[j] + random_between(random, -0.5, 0.5) * (j == 0 ? 3.6 : 1);
        joints.speed[j] = random_between(random, -2, 2);
        joints.accel[j] = random_between(random, -10, 10);
    }
    return joints;
}

static struct robot_frames frames_at(const struct robot *robot, const struct joint_state *joints,
                                     double time)
{
    double angle[MAX_JOINTS];
    for (int j = 0; j < FIVE; j++)
        angle[j] = joints->angle[j] + time * (joints->speed[j] + time / 2 * joints->accel[j]);
    struct robot_frames frames;
    robot_place(robot, angle, &frames);
    return frames;
}

static void the_tool_is_where_the_makers_geometry_puts_it(void **state)
{
    (void)state;
    static const struct {
        double degrees[MAX_JOINTS];
        struct vec3 position, y_axis;
    } poses[] = {
        {{0, 0, 0, 0, 0}, {0.39136, -0.00001, 0.22647}, {0, 0.99882, 0.04866}},
        {{0, -30, 40, -10, -87.211}, {0.33018, 0.00772, 0.20957}, {0, 0, 1}},
        {{0, -30, 40, 0, -87.211}, {0.32772, 0.00772, 0.18192}, {0.17364, 0, 0.98481}},
        {{0, -30, 40, -10, -77.211}, {0.33018, 0.00757, 0.20820}, {0, 0.17364, 0.98481}},
        {{20, -30, 40, 10, 30}, {0.30000, -0.09929, 0.14882}, {0.15720, 0.88919, -0.42969}},
    };
    const struct rig *rig = &must_load("so101", NULL, NULL)->rig;
    for (size_t i = 0; i < COUNT_OF(poses); i++) {
        struct joint_state joints = {0};
        for (int j = 0; j < FIVE; j++)
            joints.angle[j] = poses[i].degrees[j] * DEGREE;
        struct pose tool =
            pose_multiply(frames_at(&rig->robot, &joints, 0).links[FIVE - 1], rig->tool);
        assert_vec3_near(tool.position, poses[i].position, 2e-5);
        assert_vec3_near(tool.rotation.y, poses[i].y_axis, 5e-5);
    }
}

static void the_ideal_rig_holds_any_cup_at_its_stated_place(void **state)
{
    (void)state;
    const struct rig *rig = &must_load("ideal", NULL, "cup.fill=25mm", NULL)->rig;
    struct pose cup = robot_cup_pose(&rig->robot, (double[MAX_JOINTS]){0});
    assert_vec3_near(cup.position, ((struct vec3){0.380, 0, 0.260}), 1e-9);
    assert_vec3_near(cup.rotation.z, VEC3_UP, 1e-9);
}

static void gravity_loads_the_joints_as_published(void **state)
{
    (void)state;
    static const double expected[2][3] = {{0.32, 0.45, 0.12}, {0.84, 1.02, 0.43}};
    struct rig rig = must_load("so101", NULL, NULL)->rig;
    struct joint_state joints = {0};
    memcpy(joints.angle, carrying, sizeof carrying);
    struct robot_frames frames = frames_at(&rig.robot, &joints, 0);
    for (int loaded = 0; loaded < 2; loaded++) {
        rig.robot.hand =
            body_join(rig.robot.links[FIVE - 1].body,
                      (struct body){.mass = 0.2 * loaded, .centre = rig.tool.position});
        double torque[MAX_JOINTS];
        robot_torques(&rig.robot, &frames, &joints, torque);
        for (int j = 1; j <= 3; j++)
            assert_near(fabs(torque[j]), expected[loaded][j - 1], 0.006);
    }
}

static void the_cups_motion_is_the_derivative_of_its_pose(void **state)
{
    (void)state;
    const struct robot *robot = &must_load("so101", NULL, NULL)->rig.robot;
    const double h = 1e-4;
    struct random random = random_seeded(1, 0);
    for (int i = 0; i < 50; i++) {
        struct joint_state joints = random_state(&random, carrying);
        struct robot_frames now = frames_at(robot, &joints, 0);
        struct body_motion body = robot_motion(&now, &joints);
        struct cup_motion cup = cup_motion_of(&body);
        struct pose before = frames_at(robot, &joints, -h).cup,
                    after = frames_at(robot, &joints, h).cup;
        assert_vec3_near(cup.velocity,
                         vec3_scale(vec3_sub(after.position, before.position), 0.5 / h), 1e-6);
        assert_vec3_near(
            cup.accel,
            vec3_scale(vec3_add_scaled(vec3_add(after.position, before.position), cup.position, -2),
                       1 / (h * h)),
            1e-4);
        assert_vec3_near(
            cup.axis_accel,
            vec3_scale(vec3_add_scaled(vec3_add(after.rotation.z, before.rotation.z), cup.axis, -2),
                       1 / (h * h)),
            1e-4);
    }
}

static void inverse_kinematics_finds_the_same_joints_from_the_ready_pose(void **state)
{
    (void)state;
    static const char *const rigs[] = {"ideal", "so101", "wx250", "modbus-arm"};
    struct random random = random_seeded(2, 0);
    for (size_t i = 0; i < 200 * COUNT_OF(rigs); i++) {
        static const struct rig *rig;
        rig = i % 200 ? rig : &must_load(rigs[i / 200], NULL, NULL)->rig;
        struct joint_state joints = random_state(&random, rig->ready), found = {0};
        struct robot_frames frames = frames_at(&rig->robot, &joints, 0);
        struct body_motion body = robot_motion(&frames, &joints);
        struct cup_motion target = cup_motion_raised(cup_motion_of(&body), -0.031);
        memcpy(found.angle, rig->ready, sizeof found.angle);
        assert_int_not_equal(
            robot_solve(&rig->robot, target.position, target.axis, 0.031, found.angle),
            REACH_TOO_FAR);
        assert_int_not_equal(robot_follow(&rig->robot, &target, NULL, 0.031, 0, &found, &frames),
                             REACH_TOO_FAR);
        for (int j = 0; j < FIVE; j++) {
            assert_near(found.angle[j], joints.angle[j], 1e-9);
            assert_near(found.speed[j], joints.speed[j], 1e-7);
            assert_near(found.accel[j], joints.accel[j], 1e-5);
        }
    }
}

static void what_is_out_of_reach_is_told_apart_from_what_is_out_of_range(void **state)
{
    (void)state;
    const struct robot *robot = &must_load("so101", NULL, NULL)->rig.robot;
    double angle[MAX_JOINTS];
    memcpy(angle, carrying, sizeof angle);
    assert_int_equal(robot_solve(robot, (struct vec3){0.6, 0, 0.2}, VEC3_UP, 0, angle),
                     REACH_TOO_FAR);
    assert_memory_equal(angle, carrying, sizeof angle);
    assert_int_equal(robot_solve(robot, (struct vec3){-0.25, 0.1, 0.2}, VEC3_UP, 0, angle),
                     REACH_OUT_OF_RANGE);
    assert_int_equal(robot_outside_range(robot, angle), 0);
}

/* From each link's own motion, by differences: nothing of the code under test but its poses. */
static double energy_at(const struct robot *robot, const struct joint_state *joints, double time)
{
    const double h = 1e-5;
    struct robot_frames before = frames_at(robot, joints, time - h),
                        after = frames_at(robot, joints, time + h);
    double energy = 0;
    for (int j = 0; j < FIVE; j++) {
        const struct body *body = j + 1 < FIVE ? &robot->links[j].body : &robot->hand;
        struct vec3 from = pose_apply(before.links[j], body->centre),
                    to = pose_apply(after.links[j], body->centre);
        struct vec3 spin =
            vec3_scale(rotation_to_vector(mat3_multiply(mat3_transpose(before.links[j].rotation),
                                                        after.links[j].rotation)),
                       0.5 / h);
        energy += body->mass * (GRAVITY * (from.z + to.z) / 2 +
                                square(vec3_length(vec3_sub(to, from)) * 0.5 / h) / 2);
        energy += vec3_dot(spin, mat3_apply(body->inertia, spin)) / 2;
    }
    return energy;
}

static void the_torques_do_the_work_that_changes_the_energy(void **state)
{
    (void)state;
    const struct robot *robot = &must_load("so101", NULL, NULL)->rig.robot;
    struct random random = random_seeded(3, 0);
    for (int i = 0; i < 50; i++) {
        struct joint_state joints = random_state(&random, carrying), coasting = joints;
        memset(coasting.accel, 0, sizeof coasting.accel);
        struct robot_frames frames = frames_at(robot, &joints, 0);
        double torque[MAX_JOINTS], bias[MAX_JOINTS], power = 0;
        robot_torques(robot, &frames, &joints, torque);
        robot_torques(robot, &frames, &coasting, bias);
        for (int j = 0; j < FIVE; j++) {
            power += torque[j] * joints.speed[j];
            torque[j] -= bias[j];
        }
        assert_near(power,
                    (energy_at(robot, &joints, 1e-4) - energy_at(robot, &joints, -1e-4)) / 2e-4,
                    1e-5);

        struct joint_matrix mass;
        struct joint_solver solver;
        robot_inertia(robot, &frames, &mass);
        assert_above(joint_solver_init(&solver, &mass), 1e-20);
        joint_solve(&solver, torque, torque);
        for (int j = 0; j < FIVE; j++)
            assert_near(torque[j], joints.accel[j], 1e-8);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tool_is_where_the_makers_geometry_puts_it),
        cmocka_unit_test(the_ideal_rig_holds_any_cup_at_its_stated_place),
        cmocka_unit_test(gravity_loads_the_joints_as_published),
        cmocka_unit_test(the_cups_motion_is_the_derivative_of_its_pose),
        cmocka_unit_test(inverse_kinematics_finds_the_same_joints_from_the_ready_pose),
        cmocka_unit_test(what_is_out_of_reach_is_told_apart_from_what_is_out_of_range),
        cmocka_unit_test(the_torques_do_the_work_that_changes_the_energy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
