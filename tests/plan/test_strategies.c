/* The closed-form strategies and the live pendulum, on single moves. */
#include <stdlib.h>
#include <string.h>

#include "math/random.h"
#include "model/dynamics.h"
#include "plan/check.h"
#include "support/check.h"
#include "support/planning.h"

#define SWEEP ACROSS "strategy: %s\nsteps: [move: {to: [0.30, 0.18, 0.14]}]\n"
#define TIMED_SWEEP ACROSS "strategy: %s\nsteps: [move: {to: [0.30, 0.18, 0.14], duration: %g}]\n"

static const char *const strategies[] = {"level", "shaped", "tilt", "pendulum"};

/* The durations are from an independent implementation, which searched in steps of 2 %.
 * Its liquid lacks the higher rings and saddles, which cost `shaped` 0.8 % on the last move. */
static void shortest_durations_match_the_published_methods(void **state)
{
    (void)state;
    only_in_release();
    static const struct {
        const char *from, *to;
        double wave, duration[3];
    } moves[] = {
        {"0.30, -0.18, 0.14", "0.30, 0.18, 0.14", 0.002, {1.950, 1.806, 1.076}},
        {"0.28, 0, 0.14", "0.44, 0, 0.14", 0.002, {1.538, 1.290, 1.212}},
        {"0.32, -0.15, 0.09", "0.30, 0.15, 0.26", 0.002, {1.874, 1.734, 1.366}},
        {"0.34, -0.04, 0.14", "0.34, 0.04, 0.14", 0.002, {1.236, 1.018, 0.724}},
        {"0.30, -0.18, 0.14", "0.30, 0.18, 0.14", 0.005, {1.508, 1.242, 1.056}},
        {"0.28, 0, 0.14", "0.44, 0, 0.14", 0.005, {1.166, 0.998, 1.212}},
    };
    for (size_t m = 0; m < COUNT_OF(moves); m++)
        for (int s = 0; s < 3; s++) {
            const struct planned *planned = must_plan(
                "ideal", "{start: [%s], strategy: %s, limits: {wave: %g}, steps: [move: [%s]]}",
                moves[m].from, strategies[s], moves[m].wave, moves[m].to);
            assert_below(plan_duration(planned->plan) / moves[m].duration[s],
                         m + 1 == COUNT_OF(moves) && s == 1 ? 1.01 : 1.005);
            judge_all(planned);
        }
}

/* From the elbow's limit of speed, at 1.019 s, the residual holds for only a few milliseconds. */
static void a_narrow_window_of_durations_is_found(void **state)
{
    (void)state;
    const struct planned *planned =
        must_plan("ideal", "{start: [0.28, 0, 0.14], strategy: level, limits: {wave: 0.005}, "
                           "steps: [move: [0.44, 0, 0.14]]}");
    assert_below(plan_duration(planned->plan), 1.025);
    judge_all(planned);
}

static void tilt_leaves_a_tenth_of_the_wave_of_level(void **state)
{
    (void)state;
    struct judgement level = judge_joints(must_plan("ideal", TIMED_SWEEP, "level", 1.3));
    struct judgement tilt = judge_joints(must_plan("ideal", TIMED_SWEEP, "tilt", 1.3));
    assert_near(level.wave, 0.00477, 0.0001); /* as an independent, linear model has it */
    assert_below(level.tilt, 1e-6);
    assert_below(tilt.wave, level.wave / 10);
    assert_below(tilt.residual, level.residual / 10);
}

static void the_pendulum_is_quick_with_any_rod(void **state)
{
    (void)state;
    for (int ratio = 3; ratio <= 9; ratio += 3) {
        const struct planned *planned =
            must_plan("ideal", SWEEP "pendulum.ratio: %d", "pendulum", ratio);
        assert_below(plan_duration(planned->plan), 1.3);
        struct judgement verdict = judge_all(planned);
        assert_vec3_near(verdict.end, ((struct vec3){0.30, 0.18, 0.14}), 1e-9);
        assert_above(verdict.tilt, 5 * DEGREE);
    }
}

static void the_motion_is_the_same_at_any_tick_rate(void **state)
{
    (void)state;
    const struct planned *planned = must_plan(
        "ideal", ACROSS "steps: [move: [0.3, 0.1, 0.2], dwell: 0.13, circle: [0.3, 0.06, 0.2]]");
    struct plan_cursor slow, fast;
    plan_cursor_begin(&slow, planned->plan);
    plan_cursor_begin(&fast, planned->plan);
    for (bool playing = true; playing;) {
        playing = plan_cursor_advance(&slow, planned->plan, 1 / 20.0);
        for (int i = 0; i < 50; i++)
            plan_cursor_advance(&fast, planned->plan, 1 / 1000.0);
        for (int j = 0; j < MIN_JOINTS; j++) {
            assert_near(slow.joints.angle[j], fast.joints.angle[j], 1e-11);
            assert_near(slow.joints.accel[j], fast.joints.accel[j], 1e-8);
        }
    }
    assert_int_equal(slow.step, 2);
}

static void a_duration_too_short_is_refused_with_the_shortest(void **state)
{
    (void)state;
    for (size_t s = 0; s < COUNT_OF(strategies); s++) {
        const struct planned *planned = try_plan("so101", TIMED_SWEEP, strategies[s], 0.5);
        assert_null(planned->plan);
        assert_int_equal(planned->error.status, STATUS_BAD_INPUT);
        assert_contains(planned->error.text,
                        "profile.yaml:3: step 1 (move): cannot be done in 0.5 s");
        const char *figure = strstr(planned->error.text, "can manage is ");
        assert_non_null(figure);
        double shortest = strtod(figure + strlen("can manage is "), NULL);
        planned = must_plan("so101", TIMED_SWEEP, strategies[s], shortest);
        assert_near(plan_duration(planned->plan), shortest, 1e-12);
        judge_joints(planned);
        assert_null(try_plan("so101", TIMED_SWEEP, strategies[s], 0.98 * shortest)->plan);
    }
}

struct servo_watch {
    const struct rig *rig;
    double use;
};

static void watch_torque(void *context, double time, const struct joint_state *joints,
                         struct vec3 place)
{
    (void)time, (void)place;
    struct servo_watch *watch = context;
    struct robot_frames frames;
    double load[MAX_JOINTS];
    robot_place(&watch->rig->robot, joints->angle, &frames);
    robot_torques(&watch->rig->robot, &frames, joints, load);
    for (int j = 0; j < MIN_JOINTS; j++) {
        const struct servo *servo = &watch->rig->robot.servos[j];
        double effort = servo_effort(servo, load[j], joints->speed[j], joints->accel[j]);
        watch->use =
            fmax(watch->use, fabs(effort) / (servo->stall_torque *
                                             (1 - fabs(joints->speed[j]) / servo->free_speed)));
    }
}

static void weak_servos_slow_every_strategy(void **state)
{
    (void)state;
    only_in_release();
    for (size_t s = 0; s < COUNT_OF(strategies); s++) {
        double strong = plan_duration(must_plan("so101", SWEEP, strategies[s])->plan);
        const struct planned *planned =
            must_plan("so101", SWEEP "servos.free_speed: 1", strategies[s]);
        assert_above(plan_duration(planned->plan), 1.1 * strong);
        assert_int_equal(usage_worst(&plan_step(planned->plan, 0)->usage, ALL_LIMITS),
                         LIMIT_TORQUE);
        struct servo_watch watch = {.rig = &planned->settings.rig};
        trace_plan(planned, watch_torque, &watch);
        assert_between(watch.use, 0.7, 1);
    }
}

/* Upright, the cup's bottom clears the table by 1 mm. Tilted, its rim dips by radius x tilt. */
static void a_low_cup_tilts_less(void **state)
{
    (void)state;
    only_in_release();
    const struct planned *planned =
        must_plan("ideal", SWEEP "workspace: {table: 0.069, clearance: 0.01}", "tilt");
    assert_between(judge_all(planned).tilt, 0.9 / 30, 1.02 / 30);
}

static void narrow_limits_are_kept(void **state)
{
    (void)state;
    const struct planned *planned = must_plan("ideal", SWEEP "limits.heave: 0.01", "tilt");
    assert_between(judge_all(planned).heave, 0.008, 0.01);
    planned = must_plan("ideal", SWEEP "limits.corridor: 0.5 mm", "pendulum");
    assert_between(0.14 - judge_all(planned).lowest, 0.0003, 0.0005);
}

static void random_moves_and_cups_hold_their_limits(void **state)
{
    (void)state;
    only_in_release();
    struct random r = random_seeded(7, 0);
    for (int i = 0; i < 24; i++) {
        double radius = random_between(&r, 0.015, 0.06), fill = radius * random_between(&r, 0.5, 4);
        double wave = random_between(&r, 0.0005, 0.006), at[2][3];
        for (int end = 0; end < 2; end++) {
            at[end][0] = random_between(&r, 0.30, 0.38);
            at[end][1] = random_between(&r, -0.18, 0.18);
            at[end][2] = random_between(&r, 0.1, 0.26);
        }
        judge_all(
            must_plan("ideal",
                      "{cup: {radius: %g, fill: %g, height: %g}, limits: {wave: %g}, strategy: %s,"
                      " start: [%g, %g, %g], steps: [move: [%g, %g, %g]]}",
                      radius, fill, fill + 0.02, wave, strategies[i % 4], at[0][0], at[0][1],
                      at[0][2], at[1][0], at[1][1], at[1][2]));
    }
}

static void tiny_moves_and_none(void **state)
{
    (void)state;
    for (size_t s = 0; s < COUNT_OF(strategies); s++) {
        static const char profile[] = ACROSS "strategy: %s\nsteps: [move: [0.30, -0.18, %.6f]]";
        assert_true(plan_duration(must_plan("ideal", profile, strategies[s], 0.14)->plan) == 0);
        const struct planned *planned = must_plan("ideal", profile, strategies[s], 0.14001);
        assert_near(judge_all(planned).end.z, 0.14001, 1e-9);
    }
}

static void every_duration_from_the_quoted_shortest_up_is_accepted(void **state)
{
    (void)state;
    only_in_release();
    static const struct {
        const char *rig, *strategy, *setup, *to;
    } cases[] = {
        {"wx250", "shaped",
         "start: [0.4824, -0.1247, 0.2401]\ncup: {radius: 0.023, fill: 0.0191, height: 0.0391}",
         "0.5122, -0.1423, 0.1539"},
        {"modbus-arm", "optimal", "start: [0.1568, -0.1386, 0.1851]", "0.1568, -0.1386, 0.1818"},
        {"so101", "pendulum", "start: [0.3, 0, 0.14]\nspeed: 70 %", "0.42, 0, 0.14"},
    };
#define GIVEN "%s\nstrategy: %s\nsteps: [move: {to: [%s], duration: %.3f}]"
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *rig = cases[i].rig, *setup = cases[i].setup, *name = cases[i].strategy;
        const char *quoted =
            strstr(try_plan(rig, GIVEN, setup, name, cases[i].to, 0.02)->error.text, "manage is ");
        assert_non_null(quoted);
        const double shortest = strtod(quoted + strlen("manage is "), NULL);
        assert_null(try_plan(rig, GIVEN, setup, name, cases[i].to, 0.97 * shortest)->plan);
        for (int more = 0; more <= 10; more += 5)
            judge_joints(
                must_plan(rig, GIVEN, setup, name, cases[i].to, shortest * (1 + 0.01 * more)));
    }
}

static void a_cup_that_a_weak_servo_could_not_lift_is_refused(void **state)
{
    (void)state;
    const struct planned *planned =
        try_plan("so101", "cup: {radius: 45 mm, fill: 70 mm}\nstart: [0.28, -0.1, 0.16]\n"
                          "steps: [move: [0.30, 0.08, 0.2]]");
    assert_null(planned->plan);
    assert_non_null(strstr(planned->error.text, "carry less"));
}

static void a_brimming_cup_does_not_spill_under_the_default_limits(void **state)
{
    (void)state;
    assert_below(judge_all(must_plan("ideal", "cup.fill: 79 mm\n" SWEEP, "shaped")).wave, 0.0005);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shortest_durations_match_the_published_methods),
        cmocka_unit_test(a_narrow_window_of_durations_is_found),
        cmocka_unit_test(tilt_leaves_a_tenth_of_the_wave_of_level),
        cmocka_unit_test(the_pendulum_is_quick_with_any_rod),
        cmocka_unit_test(the_motion_is_the_same_at_any_tick_rate),
        cmocka_unit_test(a_duration_too_short_is_refused_with_the_shortest),
        cmocka_unit_test(every_duration_from_the_quoted_shortest_up_is_accepted),
        cmocka_unit_test(a_cup_that_a_weak_servo_could_not_lift_is_refused),
        cmocka_unit_test(a_brimming_cup_does_not_spill_under_the_default_limits),
        cmocka_unit_test(weak_servos_slow_every_strategy),
        cmocka_unit_test(a_low_cup_tilts_less),
        cmocka_unit_test(narrow_limits_are_kept),
        cmocka_unit_test(random_moves_and_cups_hold_their_limits),
        cmocka_unit_test(tiny_moves_and_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
