/* The C library: handles on separate threads, errors, and a trial stepped by its caller. */
#include <pthread.h>
#include <string.h>

#include "api/spillrig.h"
#include "support/check.h"

static const char hop[] = "strategy: tilt\nstart: [0.3, -0.05, 0.16]\n"
                          "steps: [{move: {to: [0.3, 0.05, 0.16], duration: 1.2 s}}]\n";

static spillrig_plan *plan_hop(void)
{
    spillrig_settings *settings =
        spillrig_settings_load(&(spillrig_sources){.profile_text = hop}, NULL);
    spillrig_plan *plan = spillrig_plan_create(settings, SPILLRIG_ALLOW_ALL, NULL);
    spillrig_settings_free(settings);
    return plan;
}

static double highest(const spillrig_signals *signals, const char *name)
{
    double most = 0;
    for (size_t i = 0; i < signals->count; i++)
        for (size_t row = 0; strcmp(signals->names[i], name) == 0 && row < signals->rows; row++)
            most = fmax(most, signals->values[i * signals->rows + row]);
    return most;
}

/* Gives the peak wave by the outcome, and by the log. */
static void *load_plan_and_run(void *result)
{
    double *waves = result;
    spillrig_plan *plan = plan_hop();
    spillrig_trial *trial = spillrig_trial_run(plan, 5, NULL, NULL);
    spillrig_plan_free(plan);
    waves[0] = spillrig_trial_figure(trial, "peak_wave_mm");
    waves[1] = highest(spillrig_trial_signals(trial, NULL), "wave_mm");
    spillrig_trial_free(trial);
    return NULL;
}

static void separate_handles_on_separate_threads_give_the_same(void **state)
{
    (void)state;
    pthread_t threads[3];
    double waves[COUNT_OF(threads)][2];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, load_plan_and_run, waves[i]), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], NULL);
        assert_above(waves[i][0], 0.1);
        assert_true(waves[i][0] == waves[0][0]);
        assert_near(waves[i][1], waves[i][0], 1e-4);
    }
}

static void errors_are_returned(void **state)
{
    (void)state;
    spillrig_error error;
    assert_null(spillrig_settings_load(&(spillrig_sources){.profile = "nowhere.yaml"}, &error));
    assert_int_equal(error.status, 2);
    assert_contains(error.message, "nowhere.yaml");
    assert_null(spillrig_trial_load("README.md", &error));
    assert_contains(error.message, "README.md");

    spillrig_settings *settings = spillrig_settings_load(&(spillrig_sources){0}, &error);
    assert_null(spillrig_plan_create(settings, SPILLRIG_ALLOW_NONE, &error));
    assert_contains(error.message, "steps");
    spillrig_settings_free(settings);
}

static void a_stepped_trial_is_logged_as_it_ran(void **state)
{
    (void)state;
    spillrig_plan *plan = plan_hop();
    spillrig_sim_state now;
    spillrig_sim *sim = spillrig_sim_begin(plan, 2, false, &now, NULL);
    double wave = 0;
    while (!now.over) {
        spillrig_sim_step(sim, now.tick.builtin, &now);
        wave = fmax(wave, now.true_wave);
    }
    assert_near(now.tick.time, 1.2 + 1, 0.02);
    assert_near(now.tick.position[1], 0.05, 0.01);
    assert_near(hypot(hypot(now.tick.force[0], now.tick.force[1]), now.tick.force[2]), GRAVITY, 1);

    spillrig_trial *trial = spillrig_sim_trial(sim, "mine", NULL);
    assert_string_equal(spillrig_trial_verdict(trial), "pass");
    assert_near(spillrig_trial_figure(trial, "peak_wave_mm"), 1e3 * wave, 1e-5);
    spillrig_trial_free(trial);
    spillrig_sim_free(sim);
    spillrig_plan_free(plan);
}

static void stepping_on_past_a_guard_brakes_as_the_log_does(void **state)
{
    (void)state;
    spillrig_plan *plan = plan_hop();
    spillrig_sim_state now;
    spillrig_sim *sim = spillrig_sim_begin(plan, 2, true, &now, NULL);
    const double astray[SPILLRIG_MAX_JOINTS] = {1};
    while (!now.stopped && !now.over)
        spillrig_sim_step(sim, astray, &now);
    assert_false(now.over);
    spillrig_trial *trial = spillrig_sim_trial(sim, "astray", NULL);
    double wave = now.true_wave;
    while (!now.over) {
        spillrig_sim_step(sim, astray, &now);
        assert_true(now.stopped);
        wave = fmax(wave, now.true_wave);
    }
    assert_contains(spillrig_trial_json(trial), "fault_text");
    assert_near(spillrig_trial_figure(trial, "peak_wave_mm"), 1e3 * wave, 1e-5);
    spillrig_trial_free(trial);
    spillrig_sim_free(sim);
    spillrig_plan_free(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(separate_handles_on_separate_threads_give_the_same),
        cmocka_unit_test(errors_are_returned),
        cmocka_unit_test(a_stepped_trial_is_logged_as_it_ran),
        cmocka_unit_test(stepping_on_past_a_guard_brakes_as_the_log_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
