/* Slowing a plan on several threads. */
#include <stdlib.h>

#include "support/check.h"
#include "support/planning.h"
#include "trial/prepare.h"

static void the_plan_is_the_same_on_any_number_of_threads(void **state)
{
    (void)state;
    const struct planned *planned = must_plan(
        "so101", ACROSS "safety.arms: 10\nstrategy: level\nsteps: [move: [0.3, -0.1, 0.14]]\n"
                        "limits: {wave: 30 mm, residual: 30 mm}");
    struct error error;
    struct forecast of_one, of_five;
    struct plan *one =
        prepare_trial(&planned->settings, (struct workload){.threads = 1}, &of_one, &error);
    struct plan *five =
        prepare_trial(&planned->settings, (struct workload){.threads = 5}, &of_five, &error);
    assert_succeeds(one && five, error);
    assert_above(plan_step(one, 0)->slowdown, 1);
    assert_true(plan_duration(one) == plan_duration(five));
    assert_true(of_one.spill_risk == of_five.spill_risk);
    free(one);
    free(five);
}

static void a_cancelled_plan_is_not_given(void **state)
{
    (void)state;
    const struct planned *planned = must_plan("so101", ACROSS "steps: [move: [0.3, 0, 0.14]]");
    struct error error;
    atomic_bool cancel = true;
    assert_null(
        prepare_trial(&planned->settings, (struct workload){3, .cancel = &cancel}, NULL, &error));
    assert_int_equal(error.status, STATUS_RIG_FAULT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_plan_is_the_same_on_any_number_of_threads),
        cmocka_unit_test(a_cancelled_plan_is_not_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
