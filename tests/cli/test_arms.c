/* From a URDF file to a rig, and from a plan to other programs' formats. */
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "math/rotation.h"
#include "plan/strategy.h"
#include "settings/table/document.h"
#include "support/check.h"
#include "support/loading.h"
#include "support/shell.h"

#define CARRY                                                                                      \
    "across --rig ur5e --set start=0.55,-0.2,0.3 --set steps.1.to=0.6,0.2,0.35 --set strategy=%s"

static void one_command_makes_a_rig_that_plans(void **state)
{
    (void)state;
    shell("cd $SCRATCH; p=base; { echo \"<robot><link name='base'/>\"; "
          "for row in 'a 0 0 1 0.1' 'b 0 1 0 0.1' 'c 0 0 1 0.2' 'd 0 1 0 0.2' 'e 0 0 1 0.2' "
          "'f 0 1 0 0.2' 'g 0 0 1 0.1'; do set -- $row; "
          "echo \"<link name='$1'/><joint name='$1' type='revolute'><parent link='$p'/>"
          "<child link='$1'/><axis xyz='$2 $3 $4'/><origin xyz='0 0 $5'/>"
          "<limit lower='-2.5' upper='2.5' velocity='2'/></joint>\"; p=$1; done; "
          "echo '</robot>'; } > lab.urdf");
    assert_contains(shell("cd $SCRATCH; spillrig rig lab.urdf | tee said").out,
                    "the link g holds the cup");
    assert_contains(shell("cd $SCRATCH; $(tail -1 said)").out, "Duration");
    const struct rig *rig = &must_load(scratch_path("lab.yaml"), NULL, NULL)->rig;
    assert_int_equal(rig->robot.joint_count, 7);
    assert_near(rig->robot.limits.speed[6], 2, 0);
    assert_vec3_near(robot_cup_pose(&rig->robot, rig->ready).rotation.z, VEC3_UP, 1e-4);
}

static double number_at(const struct node *point, const char *name, int index)
{
    const struct node *item = node_member(point, name)->first;
    while (index-- > 0)
        item = item->next;
    return strtod(item->text, NULL);
}

static double time_of(const struct node *point)
{
    return number_at(point, "time_from_start", 0) + 1e-9 * number_at(point, "time_from_start", 1);
}

/* The quintic that joint_trajectory_controller puts between two points, by powers of time. */
static void check_between_points(const struct robot *robot, const struct node *from, int j)
{
    const struct node *to = from->next;
    const double t = time_of(to) - time_of(from);
    const double rise = number_at(to, "positions", j) - number_at(from, "positions", j);
    const double v0 = number_at(from, "velocities", j), v1 = number_at(to, "velocities", j);
    const double a0 = number_at(from, "accelerations", j), a1 = number_at(to, "accelerations", j);
    const double c3 =
        (20 * rise - (8 * v1 + 12 * v0) * t - (3 * a0 - a1) * t * t) / (2 * pow(t, 3));
    const double c4 =
        (-30 * rise + (14 * v1 + 16 * v0) * t + (3 * a0 - 2 * a1) * t * t) / (2 * pow(t, 4));
    const double c5 = (12 * rise - 6 * (v1 + v0) * t + (a1 - a0) * t * t) / (2 * pow(t, 5));
    assert_above(t, 1e-6);
    for (int i = 0; i <= 10; i++) {
        const double s = t * i / 10;
        assert_below(fabs(v0 + s * (a0 + s * (3 * c3 + s * (4 * c4 + s * 5 * c5)))),
                     robot->limits.speed[j]);
        assert_below(fabs(a0 + s * (6 * c3 + s * (12 * c4 + s * 20 * c5))), robot->limits.accel[j]);
        assert_below(fabs(6 * c3 + s * (24 * c4 + s * 60 * c5)), robot->limits.jerk[j]);
    }
}

static void interpolating_the_ros_points_keeps_the_limits(void **state)
{
    (void)state;
    static const int rates[] = {100, 7, 333, 25};
    const struct robot *robot = &must_load("ur5e", NULL, NULL)->rig.robot;
    for (size_t i = 0; strategy_at(i); i++) {
        const int rate = rates[i % COUNT_OF(rates)];
        assert_int_equal(shell("spillrig plan " CARRY " --rate %d --ros $SCRATCH/out.yaml",
                               strategy_at(i)->name, rate)
                             .status,
                         0);
        struct error error;
        struct documents documents = {.error = &error};
        const struct node *message = document_read(&documents, scratch_path("out.yaml"));
        assert_succeeds(message, error);
        assert_string_equal(node_member(message, "joint_names")->last->text, "wrist_3_joint");
        const struct node *points = node_member(message, "points");
        assert_above((double)points->count, rate * time_of(points->last));
        for (int j = 0; j < robot->joint_count; j++) {
            for (const struct node *point = points->first; point->next; point = point->next)
                check_between_points(robot, point, j);
            assert_near(number_at(points->last, "velocities", j), 0, 0);
        }
        documents_free(&documents);
    }
}

static void the_poses_run_from_the_start_to_the_target(void **state)
{
    (void)state;
    const char *rows = shell("spillrig plan " CARRY " --poses - | sed -n '1p;2p;$p'", "tilt").out;
    static const struct vec3 ends[] = {{0.55, -0.2, 0.3}, {0.6, 0.2, 0.35}};
    assert_contains(rows, "t,x,y,z,qw,qx,qy,qz\n0.000,");
    for (int i = 0; i < 2; i++) {
        double values[8];
        rows = strchr(rows, '\n');
        for (size_t k = 0; k < COUNT_OF(values); k++)
            values[k] = strtod(rows + 1, (char **)&rows);
        const struct quaternion q = {values[4], values[5], values[6], values[7]};
        assert_vec3_near(((struct vec3){values[1], values[2], values[3]}), ends[i], 1e-6);
        assert_vec3_near(rotation_from_quaternion(q).z, VEC3_UP, 1e-5);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_command_makes_a_rig_that_plans),
        cmocka_unit_test(interpolating_the_ros_points_keeps_the_limits),
        cmocka_unit_test(the_poses_run_from_the_start_to_the_target),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
