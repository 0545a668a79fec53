/* Six and seven joints: spare joints, yaw, singularities, and other planners' trajectories. */
#include <stdio.h>

#include "plan/strategy.h"
#include "support/check.h"
#include "support/planning.h"

#define UR5E_START "start: {joints: [-50 deg, -95 deg, 115 deg, -20 deg, 70 deg, 0]}\n"
#define BOX "cup: {length: 80 mm, width: 50 mm, height: 70 mm, fill: 40 mm}\n"

static const char *const arms[] = {"ur5e", "panda"};

static struct pose pose_at(const struct planned *planned, const struct knot *knot)
{
    return robot_cup_pose(&planned->settings.rig.robot, knot->joints.angle);
}

static struct pose end_pose(const struct planned *planned)
{
    const struct plan_knots *motion = &planned->plan->motion;
    const struct knot_segment *last = &motion->segments[motion->segment_count - 1];
    return pose_at(planned, &motion->knots[last->first + last->count - 1]);
}

static struct vec3 ready_place(const char *arm)
{
    const struct rig *rig = &try_plan(arm, "steps: []")->settings.rig;
    return robot_cup_pose(&rig->robot, rig->ready).position;
}

/* A move of 0.25 m from where the cup is at the ready pose. */
static const struct planned *plan_aside(const char *arm, const char *strategy, const char *setup,
                                        const char *more)
{
    const struct vec3 at = ready_place(arm);
    const struct planned *planned = must_plan(
        arm, "%sstrategy: %s\nstart: [%.4f, %.4f, %.4f]\nsteps: [move: {to: [%.4f, %.4f, %.4f]%s}]",
        setup, strategy, at.x, at.y, at.z, at.x, at.y + 0.25, at.z + 0.05, more);
    const struct judgement verdict = judge_all(planned);
    assert_vec3_near(verdict.end, vec3_add(at, (struct vec3){0, 0.25, 0.05}), 1e-4);
    assert_below(verdict.end_tilt, 1e-7);
    return planned;
}

static void every_strategy_carries_the_cup_and_optimal_is_quickest(void **state)
{
    (void)state;
    only_in_release();
    for (size_t a = 0; a < COUNT_OF(arms); a++) {
        double closed_form = INFINITY;
        for (size_t s = 0; strategy_at(s); s++) {
            const struct planned *planned = plan_aside(arms[a], strategy_at(s)->name, "", "");
            assert_string_equal(plan_step(planned->plan, 0)->note, "");
            if (strategy_at(s) == &optimal_strategy)
                assert_below(plan_duration(planned->plan), 0.85 * closed_form);
            closed_form = lesser(closed_form, plan_duration(planned->plan));
        }
    }
}

static void a_yaw_is_met_and_a_box_keeps_its_own(void **state)
{
    (void)state;
    only_in_release();
    const char *const strategies[] = {"pendulum", "optimal"};
    for (size_t i = 0; i < COUNT_OF(arms); i++) {
        const struct planned *planned = plan_aside(arms[i], strategies[i], "", ", yaw: 35 deg");
        assert_near(cup_yaw(end_pose(planned).rotation), 35 * DEGREE, 1e-7);
        planned = plan_aside(arms[i], "tilt", BOX, "");
        assert_near(cup_yaw(end_pose(planned).rotation),
                    cup_yaw(pose_at(planned, planned->plan->motion.knots).rotation), 1e-7);
    }
    assert_contains(
        try_plan("ideal", ACROSS "steps: [move: {to: [0.3, 0, 0.14], yaw: 1 rad}]")->error.text,
        "five joints leave no choice");
}

static void a_start_may_be_given_by_joints(void **state)
{
    (void)state;
    const struct planned *planned = must_plan("ur5e", UR5E_START "steps: [dwell: 1]");
    assert_near(planned->plan->motion.knots->joints.angle[2], 115 * DEGREE, 1e-12);
    assert_contains(try_plan("panda", UR5E_START "steps: [dwell: 1]")->error.text,
                    "the arm has 7 joints");
}

/* Towards full stretch, where the elbow must turn ever faster. */
static void near_a_singularity_a_plan_slows_or_is_refused(void **state)
{
    (void)state;
    only_in_release();
    int planned_count = 0, refused = 0;
    const struct vec3 at = ready_place("ur5e");
    for (int i = 0; i < 8; i++) {
        const struct vec3 to = {at.x * (1.3 + 0.07 * i), at.y * (1.3 + 0.07 * i), at.z};
        const struct planned *planned =
            try_plan("ur5e", "strategy: tilt\nstart: [%g, %g, %g]\nsteps: [move: [%g, %g, %g]]",
                     at.x, at.y, at.z, to.x, to.y, to.z);
        if (planned->plan)
            assert_vec3_near(judge_all(planned).end, to, 1e-5);
        planned_count += planned->plan != NULL;
        refused += planned->plan == NULL;
    }
    assert_true(planned_count > 0 && refused > 0);
}

static void the_runs_of_a_repeat_settle_on_one_motion(void **state)
{
    (void)state;
    only_in_release();
    const struct vec3 at = ready_place("panda");
    const struct planned *planned =
        must_plan("panda",
                  "strategy: optimal\nstart: [%g, %g, %g]\nsteps: [repeat: {times: 8, steps: "
                  "[move: [%g, %g, %g], dwell: 30, move: [%g, %g, %g], dwell: 30]}]",
                  at.x, at.y, at.z, at.x, at.y + 0.1, at.z, at.x, at.y, at.z);
    const struct knot_segment *segments = planned->plan->motion.segments;
    assert_int_equal(segments[24].first, segments[28].first);
}

static const char *write_file(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    FILE *file = fopen(path, "we");
    fputs(text, file);
    fclose(file);
    return path;
}

static void an_exported_plan_comes_back_with_its_wave(void **state)
{
    (void)state;
    assert_int_equal(
        shell("spillrig plan across --rig ideal --set strategy=level --set steps.1.duration=1.3 "
              "--csv $SCRATCH/level.csv --ros $SCRATCH/level.yaml")
            .status,
        0);
    const double wave =
        plan_summary(
            must_plan("ideal", ACROSS
                      "strategy: level\nsteps: [move: {to: [0.3, 0.18, 0.14], duration: 1.3}]")
                ->plan)
            .wave;
    const char *const files[] = {"level.csv", "level.yaml"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const struct planned *planned = must_plan("ideal", "steps: [trajectory: %s]", files[i]);
        assert_near(plan_duration(planned->plan), 1.3, 0.005);
        assert_near(judge_joints(planned).wave, wave, 0.005 * wave);
    }
    /* Minimum-jerk timing takes 1.96 s to hold the wave. */
    const struct planned *planned =
        must_plan("ideal", "steps: [trajectory: {file: level.csv, retime: true}]");
    const struct judgement verdict = judge_all(planned);
    assert_between(plan_duration(planned->plan), 1.3, 1.7);
    assert_below(verdict.tilt, 0.003);
    assert_near(verdict.lowest, 0.14, 0.001);
}

#define PAN_POINT(pan, time)                                                                       \
    "  - {positions: [0, -1.6581, " #pan ", 2.0071, -0.3491, 1.2217, 0.04], velocities: [], "      \
    "time_from_start: " time "}\n"
#define MOVEIT_HEAD                                                                                \
    "joint_trajectory:\n  header: {frame_id: world}\n  joint_names: [wrist_3_joint, "              \
    "shoulder_lift_joint, shoulder_pan_joint, elbow_joint, wrist_1_joint, wrist_2_joint, "         \
    "finger]\n"                                                                                    \
    "  points:\n"

static void moveits_messages_are_read_by_name(void **state)
{
    (void)state;
    write_file("turn.yaml", MOVEIT_HEAD PAN_POINT(-0.8, "{sec: 0, nanosec: 0}") PAN_POINT(
                                -0.6, "{secs: 1, nsecs: 500000000}") PAN_POINT(-0.4, "3") "---\n");
    const struct planned *planned = must_plan("ur5e", "steps: [trajectory: turn.yaml]");
    assert_near(plan_duration(planned->plan), 3, 1e-12);
    assert_near(planned->plan->motion.knots->joints.angle[0], -0.8, 1e-12);
    judge_joints(planned);
    judge_all(must_plan("ur5e", "strategy: tilt\n" UR5E_START
                                "steps: [trajectory: {file: turn.yaml, retime: true}]"));
    assert_contains(try_plan("panda", "steps: [trajectory: turn.yaml]")->error.text,
                    "lacks the arm's joint \"panda_joint1\"");

    write_file("parts.yaml", "start: {detach_posture: {points: [positions: [0.04]]}}\n"
                             "trajectory: [points: [positions: [0]], points: [positions: [1]]]");
    assert_contains(try_plan("ur5e", "steps: [trajectory: parts.yaml]")->error.text,
                    "trajectory.2 is a second trajectory");
    write_file("echo.txt", MOVEIT_HEAD PAN_POINT(-0.8, "0"));
    assert_contains(try_plan("ur5e", "steps: [trajectory: echo.txt]")->error.text, "in .yaml");
    write_file("ms.yaml", MOVEIT_HEAD PAN_POINT(-0.8, "0") PAN_POINT(-0.4, "{msec: 900}"));
    assert_contains(try_plan("ur5e", "steps: [trajectory: ms.yaml]")->error.text, "no part of a");

    write_file("rush.yaml", MOVEIT_HEAD PAN_POINT(-0.8, "0") PAN_POINT(0.4, "0.2"));
    assert_contains(try_plan("ur5e", "steps: [trajectory: rush.yaml]")->error.text, "retime: true");
    write_file("untimed.yaml", MOVEIT_HEAD PAN_POINT(-0.8, "0") PAN_POINT(-0.4, "0"));
    assert_contains(try_plan("ur5e", "steps: [trajectory: untimed.yaml]")->error.text,
                    "Times must rise");
    judge_all(must_plan("ur5e", "steps: [trajectory: {file: untimed.yaml, retime: true}]"));
}

static void a_path_that_tips_the_cup_is_refused_a_timing(void **state)
{
    (void)state;
    only_in_release();
    write_file("tip.csv", "t;q1;q2;q3;q4;q5;q6\n0;-0,8;-1,6581;2,0071;-0,3491;1,2217;0\n"
                          "2;-0,8;-1,6581;2,0071;-0,3491;1,2217;0,3\n");
    assert_contains(
        try_plan("ur5e", "steps: [trajectory: {file: tip.csv, retime: true}]")->error.text,
        "tilts the cup by up to 17.2 deg");
    assert_contains(try_plan("ideal", "steps: [trajectory: tip.csv]")->error.text,
                    "has a column q6");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_strategy_carries_the_cup_and_optimal_is_quickest),
        cmocka_unit_test(a_yaw_is_met_and_a_box_keeps_its_own),
        cmocka_unit_test(a_start_may_be_given_by_joints),
        cmocka_unit_test(near_a_singularity_a_plan_slows_or_is_refused),
        cmocka_unit_test(the_runs_of_a_repeat_settle_on_one_motion),
        cmocka_unit_test(an_exported_plan_comes_back_with_its_wave),
        cmocka_unit_test(moveits_messages_are_read_by_name),
        cmocka_unit_test(a_path_that_tips_the_cup_is_refused_a_timing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
