#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "support/check.h"
#include "tools/benchmarks/random_moves.h"

static void *plan_optimally(void *settings)
{
    return plan_by(settings, "optimal");
}

static void gives_the_same_plan_on_every_thread(void **state)
{
    (void)state;
    struct settings settings;
    struct error error;
    assert_succeeds(load_sweep(&settings, "ideal", &error), error);
    settings.profile.steps[0].to.y = -0.1;
    pthread_t threads[2];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, plan_optimally, &settings), 0);
    struct plan *first = plan_optimally(&settings);
    assert_non_null(first);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *other;
        pthread_join(threads[i], &other);
        assert_non_null(other);
        assert_true(plan_duration(other) == plan_duration(first));
        assert_true(plan_summary(other).wave == plan_summary(first).wave);
        free(other);
    }
    free(first);
    settings_free(&settings);
}

static void *cancel_soon(void *flag)
{
    usleep(20000);
    atomic_store((atomic_bool *)flag, true);
    return NULL;
}

/* Uncancelled, these moves would take minutes. */
static void stops_when_cancelled(void **state)
{
    (void)state;
    enum { MOVES = 10000 };
    struct settings settings;
    struct error error;
    assert_succeeds(load_sweep(&settings, "ideal", &error), error);
    struct profile profile = settings.profile;
    strcpy(profile.strategy, "optimal");
    profile.steps = allocated(calloc(MOVES, sizeof *profile.steps));
    profile.step_count = MOVES;
    for (int i = 0; i < MOVES; i++)
        profile.steps[i] =
            (struct step){.kind = STEP_MOVE, .to = {0.3, i % 2 ? -0.18 : 0.18, 0.14}};
    atomic_bool cancel = false;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, cancel_soon, &cancel), 0);
    struct plan_request request = {.rig = &settings.rig, .profile = &profile, .cancel = &cancel};
    assert_null(plan_profile(&request, &error));
    pthread_join(thread, NULL);
    assert_contains(error.text, "cancelled");
    free(profile.steps);
    settings_free(&settings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gives_the_same_plan_on_every_thread),
        cmocka_unit_test(stops_when_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
