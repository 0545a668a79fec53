/* The motions between trials, and plans as bytes. */
#include <stdlib.h>
#include <string.h>

#include "math/random.h"
#include "model/inverse.h"
#include "plan/check.h"
#include "support/check.h"
#include "support/planning.h"

static const char *const rigs[] = {"so101", "wx250", "modbus-arm", "ideal"};

static struct judgement approach_from(const struct settings *settings,
                                      const double from[MAX_JOINTS])
{
    struct error error;
    struct plan *plan = plan_approach(
        &(struct plan_request){.rig = &settings->rig, .profile = &settings->profile}, from, &error);
    assert_succeeds(plan, error);
    double start[MAX_JOINTS];
    plan_start(plan, start);
    assert_memory_equal(start, from, sizeof start);
    assert_below(plan_duration(plan), 12);
    assert_below(plan_summary(plan).residual, settings->profile.limits.residual / 10);
    struct judgement verdict = judge_plan(settings, plan);
    free(plan);
    assert_below(fmax(verdict.speed, fmax(verdict.accel, verdict.jerk)), 1);
    assert_vec3_near(verdict.end, settings->profile.start, 1e-9);
    assert_below(verdict.end_tilt, 1e-9);
    return verdict;
}

static void an_approach_leaves_a_tenth_of_the_residual_limit(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(rigs); i++) {
        const struct settings *settings = &must_plan(rigs[i], ACROSS)->settings;
        struct judgement verdict = approach_from(settings, settings->rig.ready);
        assert_below(verdict.wave, 0.002);
        assert_below(verdict.residual, 0.00005);
    }
}

static void an_approach_may_start_tilted_low_or_out_of_range(void **state)
{
    (void)state;
    const struct planned *planned = must_plan("so101", ACROSS);
    const struct rig *rig = &planned->settings.rig;
    double from[MAX_JOINTS];
    plan_start(planned->plan, from);
    approach_from(&planned->settings, from);
    from[3] += 6 * DEGREE;
    approach_from(&planned->settings, from);
    from[0] = rig->robot.links[0].upper + 2 * DEGREE;
    approach_from(&planned->settings, from);
    memcpy(from, rig->ready, sizeof from);
    assert_int_equal(robot_solve(&rig->robot, (struct vec3){0.3, 0.2, 0.061}, VEC3_UP, 0, from),
                     REACH_OK);
    assert_above(approach_from(&planned->settings, from).lowest, 0.059);
}

static void an_approach_keeps_inside_a_narrow_workspace(void **state)
{
    (void)state;
    only_in_release();
    const struct planned *planned = must_plan("so101", ACROSS "workspace.high: [0.31, 1, 1]");
    const struct settings *settings = &planned->settings;
    double from[MAX_JOINTS];
    plan_start(planned->plan, from);
    assert_int_equal(
        robot_solve(&settings->rig.robot, (struct vec3){0.3, 0.18, 0.14}, VEC3_UP, 0, from),
        REACH_OK);
    assert_below(approach_from(settings, from).wave,
                 0.002); /* turning the base alone reaches 0.35 */
}

static double height_at(const struct rig *rig, const double angle[MAX_JOINTS])
{
    struct robot_frames frames;
    robot_place(&rig->robot, angle, &frames);
    return rig->scene.table + scene_table_gaps(&rig->scene, &rig->robot, &frames).least.distance;
}

static void check_joint_move(const struct rig *rig, const double from[MAX_JOINTS],
                             const double to[MAX_JOINTS])
{
    struct error error;
    struct plan *plan = plan_joint_move(rig, from, to, &error);
    assert_succeeds(plan, error);
    double floor = fmin(fmin(height_at(rig, from), height_at(rig, to)) - 0.002,
                        rig->scene.table + rig->scene.clearance);
    struct plan_cursor cursor;
    plan_cursor_begin(&cursor, plan);
    while (plan_cursor_advance(&cursor, plan, 0.01)) {
        assert_above(height_at(rig, cursor.joints.angle), floor);
        for (int j = 0; j < MIN_JOINTS; j++)
            assert_below(fabs(cursor.joints.speed[j]), rig->robot.limits.speed[j] / 2);
    }
    assert_memory_equal(cursor.joints.angle, to, sizeof cursor.joints.angle);
    free(plan);
}

static void an_empty_arm_unfolds_and_folds_gently_above_the_table(void **state)
{
    (void)state;
    struct random random = random_seeded(3, 0);
    for (size_t i = 0; i < COUNT_OF(rigs); i++) {
        const struct settings *settings = &must_plan(rigs[i], ACROSS)->settings;
        struct rig rig = settings->rig;
        rig_hold(&rig, &settings->profile.payload, false);
        check_joint_move(&rig, rig.ready, rig.park);
        check_joint_move(&rig, rig.park, rig.ready);
        for (int slumped = 0; slumped < 20; slumped++) {
            double from[MAX_JOINTS];
            for (int j = 0; j < MIN_JOINTS; j++)
                from[j] = random_between(&random, rig.robot.links[j].lower - 0.05,
                                         rig.robot.links[j].upper + 0.05);
            if (height_at(&rig, from) > rig.scene.table - 0.005)
                check_joint_move(&rig, from, rig.ready);
        }
    }
}

static void planning_can_be_cancelled(void **state)
{
    (void)state;
    const struct settings *settings =
        &must_plan("ideal", ACROSS "steps: [move: [0.3, 0, 0.2]]")->settings;
    const atomic_bool cancel = true;
    struct error error;
    assert_null(plan_profile(&(struct plan_request){.rig = &settings->rig,
                                                    .profile = &settings->profile,
                                                    .cancel = &cancel},
                             &error));
    assert_int_equal(error.status, STATUS_RIG_FAULT);
}

/* The sanitizers judge this: whatever passes as sound must play without a stray read. */
static void damaged_plans_are_refused_or_harmless(void **state)
{
    (void)state;
    const struct planned *planned =
        must_plan("ideal", ACROSS "steps: [via: [[0.32, -0.1, 0.14], [0.3, 0, 0.2]], dwell: 0.1, "
                                  "joints: {by: [1 deg, 0, 0, 0, 0]}]");
    struct plan *copy = plan_copy(planned->plan);
    struct plan_knots *knots = &copy->motion;
    unsigned char *const parts[] = {(void *)knots->segments, (void *)knots->knots};
    const size_t sizes[] = {knots->segment_count * sizeof *knots->segments,
                            3 * sizeof *knots->knots};
    int refused = 0;
    for (int part = 0; part < 2; part++)
        for (size_t at = 0; at < sizes[part]; at++) {
            parts[part][at] ^= 0xc1;
            struct plan *plan = plan_from_knots(knots);
            parts[part][at] ^= 0xc1;
            refused += !plan;
            if (!plan)
                continue;
            struct plan_cursor cursor;
            plan_cursor_begin(&cursor, plan);
            while (plan_cursor_advance(&cursor, plan, 0.3))
                ;
            free(plan);
        }
    free(copy);
    assert_above(refused, 20);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_approach_leaves_a_tenth_of_the_residual_limit),
        cmocka_unit_test(an_approach_may_start_tilted_low_or_out_of_range),
        cmocka_unit_test(an_approach_keeps_inside_a_narrow_workspace),
        cmocka_unit_test(an_empty_arm_unfolds_and_folds_gently_above_the_table),
        cmocka_unit_test(planning_can_be_cancelled),
        cmocka_unit_test(damaged_plans_are_refused_or_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
