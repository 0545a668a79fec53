/* A sweep's threads share plans, results and a journal. */
#include "study/sweep/sweep.h"
#include "support/check.h"
#include "support/shell.h"

static void run_sweep(struct sweep *sweep, int jobs)
{
    struct error error;
    *sweep =
        (struct sweep){.grid = {.sources.profile = "timed", .variants = 1, .repeats = 3, .seed = 1},
                       .shards = 1,
                       .folder = scratch_path("trials")};
    assert_succeeds(grid_vary(&sweep->grid, "strategy=level,tilt", &error) &&
                        sweep_open(sweep, &error) && journal_open(sweep, &error),
                    error);
    sweep_simulate(sweep, jobs, NULL);
    journal_remove(sweep);
}

static void four_threads_give_the_results_of_one(void **state)
{
    (void)state;
    struct sweep alone, shared;
    run_sweep(&alone, 1);
    run_sweep(&shared, 4);
    for (int trial = 0; trial < 6; trial++) {
        assert_int_equal(sweep_result(&shared, trial)->ending, ENDING_PASS);
        assert_memory_equal(sweep_result(&shared, trial)->figures,
                            sweep_result(&alone, trial)->figures, FIGURES * sizeof(double));
    }
    sweep_close(&alone);
    sweep_close(&shared);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(four_threads_give_the_results_of_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
