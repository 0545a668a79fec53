/* Slowing a plan for a soft arm. */
#include <stdlib.h>

#include "support/check.h"
#include "support/planning.h"
#include "trial/prepare.h"
#include "trial/simulate.h"

#define SHARP ACROSS "strategy: level\nlimits: {wave: 30 mm, residual: 30 mm, spill_risk: %s}\n"
#define FEW "safety.arms: 4\n"
#define ONE_MOVE "steps: [move: [0.3, 0.1, 0.14]]\n"

static struct forecast forecast; /* of the last plan prepared */

static struct plan *prepared(const struct planned *planned)
{
    struct error error;
    struct plan *plan = prepare_trial(&planned->settings, (struct workload){0}, &forecast, &error);
    assert_succeeds(plan, error);
    return plan;
}

/* Of 20 seeds that the slowing has not seen. */
static int seeds_over(const struct settings *settings, const struct plan *plan, double risk)
{
    int over = 0;
    for (uint64_t seed = 1; seed <= 20; seed++) {
        struct outcome outcome;
        struct error error;
        assert_succeeds(
            simulate(&(struct simulation){.settings = settings, .plan = plan, .seed = seed},
                     &outcome, &error),
            error);
        over += outcome.figures.spill_risk > risk;
    }
    return over;
}

static void a_risky_move_is_slowed_until_other_seeds_are_safe_too(void **state)
{
    (void)state;
    const struct planned *planned = must_plan("so101", SHARP ONE_MOVE "cup.height: 75 mm", "0.5");
    struct plan *plan = prepared(planned);
    assert_above(seeds_over(&planned->settings, planned->plan, 0.5), 15);
    assert_below(seeds_over(&planned->settings, plan, 0.5), 2); /* 1 is expected */
    assert_below(forecast.usual_risk, 0.5);
    assert_near(plan_duration(plan), plan_step(plan, 0)->slowdown * plan_duration(planned->plan),
                0.002);
    free(plan);
}

/* A profile with faults arms the spill guard on an exact arm too. */
static void an_exact_arm_is_judged_where_its_guard_would_stop_it(void **state)
{
    (void)state;
#define GUARDED SHARP ONE_MOVE "cup.height: 66 mm\nfaults: [dropout: {target: imu, at: 9 s}]"
    free(prepared(must_plan("ideal", GUARDED, "none")));
    assert_int_not_equal(forecast.hazards.spill.kind, HAZARD_NONE);
    free(prepared(must_plan("ideal", GUARDED, "0.99")));
    assert_int_equal(forecast.hazards.spill.kind, HAZARD_NONE);
}

static void no_shorter_duration_is_safe(void **state)
{
    (void)state;
    const struct planned *planned = must_plan("modbus-arm", SHARP FEW ONE_MOVE, "0.12");
    struct plan *plan = prepared(planned);
    const double slowdown = plan_step(plan, 0)->slowdown;
    free(plan);
    assert_above(slowdown, 1.1);
    for (int i = 1; i <= 3; i++) {
        struct error error;
        const struct settings *settings = &planned->settings;
        plan = plan_profile(&(struct plan_request){&settings->rig, &settings->profile,
                                                   .slowdown = &(double){slowdown / pow(1.04, i)}},
                            &error);
        struct forecaster *forecaster = forecaster_open(settings, true, (struct workload){0});
        assert_succeeds(plan && forecaster_run(forecaster, plan, FORECAST_ALL, &forecast, &error),
                        error);
        forecaster_close(forecaster);
        assert_above(forecast.usual_risk, 0.12);
        free(plan);
    }
}

static void check_not_slowed(const struct planned *planned)
{
    struct plan *plan = prepared(planned);
    assert_true(plan_duration(plan) == plan_duration(planned->plan));
    free(plan);
}

static void nothing_is_slowed_unless_it_may_be(void **state)
{
    (void)state;
    check_not_slowed(must_plan("so101", SHARP FEW ONE_MOVE, "none"));
    check_not_slowed(must_plan("ideal", SHARP ONE_MOVE, "0.01"));
    check_not_slowed(must_plan(
        "so101", SHARP FEW "steps: [move: {to: [0.3, 0.1, 0.14], duration: 1.2}]", "0.01"));
}

static void a_wave_that_comes_from_tilt_is_reported_and_not_slowed_for(void **state)
{
    (void)state;
    const struct planned *planned =
        must_plan("so101", ACROSS FEW "steps: [joints: {by: [0, 0, 0, 0, 22 deg]}]");
    struct plan *plan = prepared(planned);
    assert_above(forecast.spill_risk, 0.03 * tan(21 * DEGREE) / 0.02);
    assert_below(plan_step(plan, 0)->slowdown, 2.5);
    free(plan);
}

static void a_long_repeat_is_tried_in_part_and_planned_in_full(void **state)
{
    (void)state;
    const struct planned *planned = must_plan(
        "modbus-arm", ACROSS FEW
        "steps: [repeat: {times: 40, steps: [step: {axis: y, amplitude: 1 cm, hold: 2}]}]");
    struct plan *plan = prepared(planned);
    assert_int_equal(plan_step(plan, 1)->runs, 40);
    struct error error;
    struct plan *excerpt = prepare_excerpt(&planned->settings, plan, &error);
    assert_succeeds(excerpt, error);
    assert_between(plan_duration(excerpt), 20, 26);
    free(excerpt);
    free(plan);
}

static void a_step_is_slowed_for_the_wave_that_it_hands_to_a_timed_one(void **state)
{
    (void)state;
#define BRISK ACROSS FEW "strategy: level\nlimits: {wave: 8 mm, residual: 8 mm, spill_risk: 0.8}\n"
    struct plan *alone = prepared(must_plan("modbus-arm", BRISK ONE_MOVE));
    assert_true(plan_step(alone, 0)->slowdown == 1);
    struct plan *followed = prepared(must_plan(
        "modbus-arm",
        BRISK "steps: [move: [0.3, 0.1, 0.14], move: {to: [0.3, -0.18, 0.14], duration: 1.25}]"));
    assert_above(plan_step(followed, 0)->slowdown, 1);
    assert_below(forecast.spill_risk, 0.8);
    free(alone);
    free(followed);
}

/* A weak elbow stalls at the pace that the stated servo allows. */
static void a_heavy_lift_is_slowed_for_the_weakest_arm(void **state)
{
    (void)state;
    const struct planned *planned = must_plan(
        "so101", FEW "cup: {radius: 32 mm, fill: 0.1, height: 0.12}\n"
                     "start: [0.299, 0.0538, 0.2192]\nsteps: [move: [0.299, 0.0538, 0.2445]]");
    struct plan *plan = prepared(planned);
    assert_above(plan_step(plan, 0)->slowdown, 1);
    free(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_risky_move_is_slowed_until_other_seeds_are_safe_too),
        cmocka_unit_test(an_exact_arm_is_judged_where_its_guard_would_stop_it),
        cmocka_unit_test(no_shorter_duration_is_safe),
        cmocka_unit_test(nothing_is_slowed_unless_it_may_be),
        cmocka_unit_test(a_wave_that_comes_from_tilt_is_reported_and_not_slowed_for),
        cmocka_unit_test(a_step_is_slowed_for_the_wave_that_it_hands_to_a_timed_one),
        cmocka_unit_test(a_heavy_lift_is_slowed_for_the_weakest_arm),
        cmocka_unit_test(a_long_repeat_is_tried_in_part_and_planned_in_full),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
