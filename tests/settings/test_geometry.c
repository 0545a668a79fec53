/* The shipped rigs, and geometry from a chain, Denavit-Hartenberg parameters or URDF. */
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "math/random.h"
#include "math/rotation.h"
#include "model/dynamics.h"
#include "settings/settings.h"
#include "settings/urdf.h"
#include "support/check.h"
#include "support/shell.h"

static struct rig load(const char *name, const char *set)
{
    struct settings settings;
    struct error error;
    struct settings_sources sources = {.rig = name, .set = {set}, .set_count = set != NULL};
    assert_succeeds(settings_load(&settings, &sources, &error), error);
    struct rig rig = settings.rig;
    settings_free(&settings);
    return rig;
}

static struct pose tool_pose(const struct rig *rig, const double angle[MAX_JOINTS])
{
    struct robot_frames frames;
    robot_place(&rig->robot, angle, &frames);
    return pose_multiply(frames.links[frames.joint_count - 1], rig->tool);
}

static void assert_pose_near(struct pose pose, struct pose expected, double tolerance)
{
    assert_vec3_near(pose.position, expected.position, tolerance);
    assert_vec3_near(pose.rotation.x, expected.rotation.x, tolerance);
    assert_vec3_near(pose.rotation.z, expected.rotation.z, tolerance);
}

static void draw(struct random *random, double values[MAX_JOINTS])
{
    for (int j = 0; j < MAX_JOINTS; j++)
        values[j] = random_between(random, -1.5, 1.5);
}

static void assert_same_arm(const struct rig *a, const struct rig *b, double tolerance)
{
    struct random random = random_seeded(2, 0);
    for (int i = 0; i < 50; i++) {
        struct joint_state joints;
        draw(&random, joints.angle);
        draw(&random, joints.speed);
        draw(&random, joints.accel);
        assert_pose_near(tool_pose(a, joints.angle), tool_pose(b, joints.angle), tolerance);
        double torques[2][MAX_JOINTS];
        for (int k = 0; k < 2; k++) {
            struct robot_frames frames;
            robot_place(k ? &b->robot : &a->robot, joints.angle, &frames);
            robot_torques(k ? &b->robot : &a->robot, &frames, &joints, torques[k]);
        }
        for (int j = 0; j < a->robot.joint_count; j++)
            assert_near(torques[0][j], torques[1][j], tolerance);
    }
}

static void ideal_holds_any_cup_at_its_stated_place(void **state)
{
    (void)state;
    struct pose expected = {MAT3_IDENTITY, {0.380, 0, 0.260}};
    for (int i = 0; i < 2; i++) {
        struct rig rig = load("ideal", i ? "cup.fill=20mm" : NULL);
        assert_pose_near(robot_cup_pose(&rig.robot, (double[MAX_JOINTS]){0}), expected, 1e-14);
    }
}

static void ready_is_upright_and_park_is_above_the_table(void **state)
{
    (void)state;
    static const char *const names[] = {"ideal", "so101", "wx250", "modbus-arm"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct rig rig = load(names[i], NULL);
        struct pose cup = robot_cup_pose(&rig.robot, rig.ready);
        assert_pose_near(cup, (struct pose){MAT3_IDENTITY, cup.position}, 1e-5);
        assert_between(cup.position.z, 0.12, 0.35);
        struct robot_frames frames;
        robot_place(&rig.robot, rig.park, &frames);
        for (int j = 1; j < 5; j++)
            assert_above(frames.links[j].position.z, 0.05);
        assert_between(tool_pose(&rig, rig.park).position.z, 0.02, 0.2);
    }
}

static void so101_has_the_makers_poses(void **state)
{
    (void)state;
    struct rig rig = load("so101", NULL);
    struct pose pose = tool_pose(&rig, (double[MAX_JOINTS]){20 * DEGREE, -30 * DEGREE, 40 * DEGREE,
                                                            10 * DEGREE, 30 * DEGREE});
    assert_vec3_near(pose.position, ((struct vec3){0.30000, -0.09929, 0.14882}), 2e-5);
    assert_vec3_near(pose.rotation.y, ((struct vec3){0.15720, 0.88919, -0.42969}), 2e-5);

    char *set = file_format("urdf=%s", outside_data("so101.urdf"));
    struct rig described = load("so101", set);
    free(set);
    assert_same_arm(&rig, &described, 3e-5); /* the file rounds pi to 3.14159 */
    assert_string_equal(described.robot.links[2].name, "elbow_flex");
    assert_near(described.robot.links[4].lower, -2.74385, 0);
}

static struct mat3 turn(double x, double y, double z)
{
    return rotation_from_vector((struct vec3){x, y, z});
}

static void joints_turn_about_any_axis(void **state)
{
    (void)state;
    struct rig rig = load("wx250", NULL);
    assert_vec3_near(tool_pose(&rig, (double[MAX_JOINTS]){0}).position,
                     ((struct vec3){0.458325, 0, 0.36065}), 1e-12);
    const double q[MAX_JOINTS] = {0.3, -0.4, 0.5, 0.7, -1.1};
    struct pose pose = tool_pose(&rig, q);
    struct mat3 expected = mat3_multiply(
        turn(0, 0, q[0]), mat3_multiply(turn(0, q[1] + q[2] + q[3], 0), turn(q[4], 0, 0)));
    assert_pose_near(pose, (struct pose){expected, pose.position}, 1e-12);
    rig = load("wx250", "joints.1.axis=0,0,-1");
    assert_pose_near(tool_pose(&rig, (double[MAX_JOINTS]){-q[0], q[1], q[2], q[3], q[4]}), pose,
                     1e-12);
}

static void dh_is_the_product_of_its_rows(void **state)
{
    (void)state;
    struct random random = random_seeded(3, 0);
    struct pose expected = {.rotation = MAT3_IDENTITY};
    double q[MAX_JOINTS], p[MAX_JOINTS];
    draw(&random, q);
    char set[1024] = "dh=[";
    for (int j = 0; j < 5; j++) {
        draw(&random, p);
        snprintf(set + strlen(set), sizeof set - strlen(set),
                 "{theta: %.17g rad, d: %.17g, a: %.17g, alpha: %.17g rad}%c", p[0], p[1], p[2],
                 p[3], j + 1 < 5 ? ',' : ']');
        expected = pose_multiply(expected, (struct pose){turn(0, 0, p[0] + q[j]), {0, 0, p[1]}});
        expected = pose_multiply(expected, (struct pose){turn(p[3], 0, 0), {p[2], 0, 0}});
    }
    struct rig rig = load("so101", set);
    assert_pose_near(tool_pose(&rig, q), expected, 1e-12);
}

#define JOINT(name, type, parent, rest)                                                            \
    "<link name='" name "'/><joint name='" name "' type='" type "'><parent link='" parent "'/>"    \
    "<child link='" name "'/>" rest "</joint>\n"
#define LIMIT "<limit lower='-2' upper='2'/>"
#define FOUR_JOINTS                                                                                \
    "<robot><link name='world'/>\n" JOINT("plate", "fixed", "world",                               \
                                          "<origin xyz='0 0 0.1' rpy='0 0 1.5707963267948966'/>")  \
        JOINT("a", "continuous", "plate", "<origin xyz='0.1 0 0'/><axis xyz='0 0 1'/>")            \
            JOINT("b", "revolute", "a", "<axis xyz='0 2 0'/>" LIMIT) JOINT(                        \
                "c", "revolute", "b", "<origin xyz='0 0 0.2'/><axis xyz='0 1 0'/>" LIMIT)          \
                JOINT("d", "revolute", "c", "<origin xyz='0.2 0 0'/><axis xyz='0 1 0'/>" LIMIT)

static void urdf_folds_fixed_joints_and_carries_side_links(void **state)
{
    (void)state;
    scratch_file(
        "arm.urdf",
        FOUR_JOINTS JOINT("e", "revolute", "d", LIMIT)
            JOINT("camera", "fixed", "e", "<origin xyz='0 0 0.3'/>")
                JOINT("tool0", "fixed", "e",
                      "<origin xyz='0.1 0 0'/>") "<link name='finger'><inertial><origin xyz='0.02 "
                                                 "0 0'/><mass value='0.5'/></inertial></link>"
                                                 "<joint name='f' type='prismatic'><parent "
                                                 "link='e'/><child link='finger'/>"
                                                 "<origin xyz='0.03 0 0'/></joint></robot>");
    struct rig rig =
        load(scratch_file("arm.yaml", "joints.2.upper: 1 rad\nurdf: arm.urdf\n"), NULL);
    struct rig chain = load(
        scratch_file(
            "chain.yaml",
            "joints:\n  - {xyz: [0, 0.1, 0.1], rpy: [0, 0, 90 deg]}\n  - {axis: [0, 1, 0]}\n"
            "  - {xyz: [0, 0, 0.2], axis: [0, 1, 0]}\n  - {xyz: [0.2, 0, 0], axis: [0, 1, 0]}\n"
            "  - {axis: [1, 0, 0], mass: 0.5, centre: [0.05, 0, 0]}\ntool.xyz: [0.1, 0, 0]\n"),
        NULL);
    assert_same_arm(&rig, &chain, 1e-12);
    assert_near(rig.robot.links[1].upper, 1, 0);
    assert_near(rig.robot.links[0].upper, 2 * M_PI, 0);
}

static void bad_urdf_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {FOUR_JOINTS "</robot>", "has 4 moving joints up to \"d\", but it takes 5 to 8"},
        {FOUR_JOINTS JOINT("e", "prismatic", "d", LIMIT) JOINT("f", "fixed", "e", "") "</robot>",
         "u:7: e is of type \"prismatic\""},
        {FOUR_JOINTS JOINT("e", "revolute", "d", "") "</robot>", "<limit>"},
        {FOUR_JOINTS JOINT("e", "fixed", "nowhere", "") "</robot>", "no link \"nowhere\""},
        {FOUR_JOINTS JOINT("e", "fixed", "e", "") "</robot>", "loop"},
        {FOUR_JOINTS JOINT("e", "fixed", "d", "<origin xyz='${x} 0 0'/>") "</robot>", "xacro"},
        {FOUR_JOINTS JOINT("e", "fixed", "d", "<origin xyz='nan 0 0'/>") "</robot>",
         "three numbers"},
        {FOUR_JOINTS, "not valid XML"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct chain chain;
        struct error error;
        assert_false(urdf_parse(&chain, cases[i][0], strlen(cases[i][0]), "u", "", &error));
        assert_contains(error.text, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ideal_holds_any_cup_at_its_stated_place),
        cmocka_unit_test(ready_is_upright_and_park_is_above_the_table),
        cmocka_unit_test(so101_has_the_makers_poses),
        cmocka_unit_test(joints_turn_about_any_axis),
        cmocka_unit_test(dh_is_the_product_of_its_rows),
        cmocka_unit_test(urdf_folds_fixed_joints_and_carries_side_links),
        cmocka_unit_test(bad_urdf_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
