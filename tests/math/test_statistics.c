#include "math/statistics.h"

#include "math/random.h"
#include "support/check.h"

static struct tally tally_of(const double *values, size_t count)
{
    struct tally tally = {0};
    for (size_t i = 0; i < count; i++)
        tally_add(&tally, values[i]);
    return tally;
}

static void t_matches_closed_forms_and_tables(void **state)
{
    (void)state;
    assert_near(student_t95(1), tan(0.475 * M_PI), 1e-5);
    assert_near(student_t95(2), 0.95 * sqrt(2 / (1 - 0.95 * 0.95)), 1e-6);
    assert_near(student_t95(10), 2.228139, 1e-6);
    assert_near(student_t95(1e6), 1.959966, 1e-5);
}

static void a_tally_keeps_its_digits_far_from_zero(void **state)
{
    (void)state;
    const double values[] = {1e9 + 4, 1e9 + 7, 1e9 + 13, 1e9 + 16};
    struct tally tally = tally_of(values, COUNT_OF(values));
    assert_near(tally.mean, 1e9 + 10, 1e-6);
    assert_near(tally_deviation(&tally), sqrt(30), 1e-6);
    assert_true(tally.least == values[0] && tally.most == values[3]);
}

static void too_few_values_give_no_interval(void **state)
{
    (void)state;
    struct tally one = tally_of((double[]){3}, 1), same = tally_of((double[]){2, 2}, 2);
    assert_true(isnan(confidence_of_mean(&one).low));
    assert_true(isnan(confidence_of_difference(&one, &same).high));
    assert_true(confidence_of_mean(&same).low == 2);
    assert_true(isnan(confidence_of_share(0, 0).low));
}

static void wilson_matches_its_closed_forms(void **state)
{
    (void)state;
    assert_near(confidence_of_share(0, 10).high, 3.841459 / 13.841459, 1e-6);
    assert_true(confidence_of_share(0, 10).low == 0 && confidence_of_share(10, 10).high == 1);
    assert_near(confidence_of_share(50, 100).low, 0.403832, 1e-6);
}

static void intervals_hold_the_truth_95_times_in_100(void **state)
{
    (void)state;
    enum { ROUNDS = 2000 };
    struct random random = random_seeded(5, 0);
    double means = 0, differences = 0;
    for (int round = 0; round < ROUNDS; round++) {
        struct tally a = {0}, b = {0};
        for (int i = 0; i < 5; i++)
            tally_add(&a, 1 + 3 * random_normal(&random));
        for (int i = 0; i < 12; i++)
            tally_add(&b, 3 + random_normal(&random));
        struct confidence mean = confidence_of_mean(&a), gap = confidence_of_difference(&a, &b);
        means += mean.low < 1 && 1 < mean.high;
        differences += gap.low < 2 && 2 < gap.high;
    }
    assert_near(means / ROUNDS, 0.95, 0.015);
    assert_near(differences / ROUNDS, 0.95, 0.015);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(t_matches_closed_forms_and_tables),
        cmocka_unit_test(a_tally_keeps_its_digits_far_from_zero),
        cmocka_unit_test(too_few_values_give_no_interval),
        cmocka_unit_test(wilson_matches_its_closed_forms),
        cmocka_unit_test(intervals_hold_the_truth_95_times_in_100),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
