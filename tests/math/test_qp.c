#include <stdlib.h>

#include "math/qp.h"
#include "math/random.h"
#include "support/check.h"

enum { SIZE = 12, ROWS = 60 };

struct example {
    double hessian[SIZE][SIZE], gradient[SIZE];
    double rows[ROWS][SIZE], bounds[ROWS];
};

/* Zero holds every row. Each fifth row repeats an earlier one's direction. */
static struct example random_example(uint64_t seed)
{
    struct random random = random_seeded(seed, 0);
    struct example example = {0};
    for (int k = 0; k < 2 * SIZE; k++) {
        double v[SIZE];
        for (int i = 0; i < SIZE; i++)
            v[i] = random_normal(&random);
        for (int i = 0; i < SIZE * SIZE; i++)
            example.hessian[i / SIZE][i % SIZE] += v[i / SIZE] * v[i % SIZE];
    }
    for (int i = 0; i < SIZE; i++)
        example.gradient[i] = pow(10, (double)(seed % 4)) * random_normal(&random);
    for (int r = 0; r < ROWS; r++) {
        for (int i = 0; i < SIZE; i++)
            example.rows[r][i] = r % 5 == 4 ? 2 * example.rows[r - 3][i] : random_normal(&random);
        example.bounds[r] = random_between(&random, 0.1, 1);
    }
    return example;
}

static void add_rows(struct qp *qp, const struct example *example, int from, int to)
{
    for (int r = from; r < to; r++) {
        double *row = qp_next_row(qp);
        for (int i = 0; i < SIZE; i++)
            row[i] = example->rows[r][i];
        qp_add_row(qp, example->bounds[r], r);
    }
}

static double dot(const double *a, const double *b)
{
    double sum = 0;
    for (int i = 0; i < SIZE; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The conditions of Karush, Kuhn and Tucker, which only the minimum meets. */
static void assert_minimum(const struct qp *qp, const struct example *example, const double *x)
{
    double slope[SIZE];
    for (int i = 0; i < SIZE; i++)
        slope[i] = example->gradient[i] + dot(example->hessian[i], x);
    for (int r = 0; r < ROWS; r++)
        assert_below(dot(example->rows[r], x), example->bounds[r] + 1e-7);
    for (int k = 0; k < qp_binding_count(qp); k++) {
        int r = qp_binding_tag(qp, k);
        assert_above(qp_multiplier(qp, k), 0);
        assert_near(dot(example->rows[r], x), example->bounds[r], 1e-7);
        for (int i = 0; i < SIZE; i++)
            slope[i] += qp_multiplier(qp, k) * example->rows[r][i];
    }
    assert_below(sqrt(dot(slope, slope)), 1e-7);
}

static void finds_the_minimum_from_any_guess_as_rows_arrive(void **state)
{
    (void)state;
    struct qp *qp = qp_create(SIZE, ROWS);
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct example example = random_example(seed);
        double x[SIZE];
        int guessed = (int)(seed % 25);
        assert_true(qp_begin(qp, (double *)example.hessian, example.gradient));
        add_rows(qp, &example, 0, guessed);
        qp_guess_binding(qp);
        add_rows(qp, &example, guessed, ROWS / 2);
        assert_true(qp_solve(qp, 1e-9, x));
        add_rows(qp, &example, ROWS / 2, ROWS);
        assert_null(qp_next_row(qp));
        assert_true(qp_solve(qp, 1e-9, x));
        assert_minimum(qp, &example, x);
        qp_forget(qp, 0.1);
        assert_non_null(qp_next_row(qp));
        assert_true(qp_solve(qp, 1e-9, x));
        assert_minimum(qp, &example, x);
    }
    free(qp);
}

static void refuses_what_has_no_minimum(void **state)
{
    (void)state;
    struct qp *qp = qp_create(SIZE, ROWS);
    struct example example = random_example(1);
    double x[SIZE];
    for (int i = 0; i < SIZE; i++)
        example.rows[1][i] = -example.rows[0][i];
    example.bounds[1] = -example.bounds[0] - 0.1;
    assert_true(qp_begin(qp, (double *)example.hessian, example.gradient));
    add_rows(qp, &example, 0, ROWS);
    assert_false(qp_solve(qp, 1e-9, x));
    example.hessian[3][3] = -1;
    assert_false(qp_begin(qp, (double *)example.hessian, example.gradient));
    free(qp);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_minimum_from_any_guess_as_rows_arrive),
        cmocka_unit_test(refuses_what_has_no_minimum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
