/* Runs a sweep's trials on the simulated plant, on several threads. */
#include <pthread.h>
#include <stdlib.h>

#include "base/clock.h"
#include "study/sweep/journal.h"
#include "trial/prepare.h"
#include "trial/simulate.h"

/* All that the trials of a variant share, unless each draws settings of its own. */
struct prepared {
    bool loaded;
    struct settings settings;
    struct control_setup setup;
    struct plan *plan; /* NULL if refused */
    struct error error;
};

struct variant {
    pthread_mutex_t lock;
    struct prepared *prepared;
    atomic_long left; /* trials */
};

struct work {
    struct sweep *sweep;
    struct variant *variants;
    int planning_threads; /* the jobs that would else wait for a variant's plan */
    atomic_long next, done;
};

static struct prepared *prepare(const struct work *work, long trial)
{
    struct prepared *prepared = allocated(calloc(1, sizeof *prepared));
    struct settings *settings = &prepared->settings;
    prepared->loaded = sweep_settings(work->sweep, trial, settings, &prepared->error);
    if (!prepared->loaded)
        return prepared;
    prepared->plan = prepare_plan_on(work->planning_threads, settings, NULL, &prepared->error);
    control_setup_init(&prepared->setup, &settings->rig, &settings->profile.payload,
                       &settings->control);
    return prepared;
}

static void discard(struct prepared *prepared)
{
    if (prepared->loaded)
        settings_free(&prepared->settings);
    free(prepared->plan);
    free(prepared);
}

static void run_prepared(struct sweep *sweep, long trial, const struct prepared *prepared)
{
    struct simulation simulation = {.settings = &prepared->settings,
                                    .plan = prepared->plan,
                                    .setup = &prepared->setup,
                                    .seed = grid_seed(&sweep->grid, trial),
                                    .directory = sweep->logs};
    struct outcome outcome;
    struct error error = prepared->error;
    if (!prepared->plan || !simulate(&simulation, &outcome, &error)) {
        journal_add_refusal(sweep, trial, &error);
        return;
    }
    json_t *json = outcome_json(&outcome);
    journal_add(sweep, trial, json);
    json_decref(json);
}

static void run_trial(struct work *work, long trial)
{
    struct sweep *sweep = work->sweep;
    if (sweep->grid.draws) {
        struct prepared *own = prepare(work, trial);
        run_prepared(sweep, trial, own);
        discard(own);
        return;
    }
    struct variant *variant = &work->variants[trial % sweep->grid.variants];
    pthread_mutex_lock(&variant->lock);
    if (!variant->prepared)
        variant->prepared = prepare(work, trial);
    pthread_mutex_unlock(&variant->lock);
    run_prepared(sweep, trial, variant->prepared);
    if (atomic_fetch_sub(&variant->left, 1) == 1)
        discard(variant->prepared);
}

static void *worker(void *context)
{
    struct work *work = context;
    for (long trial;
         (trial = atomic_fetch_add(&work->next, 1)) < grid_trials(&work->sweep->grid);) {
        if (!sweep_is_due(work->sweep, trial))
            continue;
        run_trial(work, trial);
        atomic_fetch_add(&work->done, 1);
    }
    return NULL;
}

static bool joined_soon(pthread_t thread)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    struct timespec until =
        clock_timespec((double)now.tv_sec + 1e-9 * (double)now.tv_nsec + SWEEP_PROGRESS_PERIOD);
    return pthread_timedjoin_np(thread, NULL, &until) == 0;
}

void sweep_simulate(struct sweep *sweep, int jobs,
                    void (*progress)(long done, long due, double elapsed))
{
    const struct grid *grid = &sweep->grid;
    struct work work = {sweep, allocated(calloc((size_t)grid->variants, sizeof *work.variants)),
                        .planning_threads =
                            grid->draws ? 1
                                        : (int)greater((double)jobs / (double)grid->variants, 1)};
    for (long variant = 0; variant < grid->variants; variant++)
        pthread_mutex_init(&work.variants[variant].lock, NULL);
    long due = 0;
    for (long trial = 0; trial < grid_trials(grid); trial++) {
        due += sweep_is_due(sweep, trial);
        work.variants[trial % grid->variants].left += sweep_is_due(sweep, trial);
    }
    double began = clock_now();
    pthread_t *threads = allocated(calloc((size_t)jobs, sizeof *threads));
    int started = 0;
    while (started < jobs && started < due &&
           pthread_create(&threads[started], NULL, worker, &work) == 0)
        started++;
    for (int i = 0; i < started; i++) {
        while (!joined_soon(threads[i])) {
            journal_flush(sweep);
            progress(atomic_load(&work.done), due, clock_now() - began);
        }
    }
    worker(&work); /* finds nothing left, unless no thread could be started */
    free(threads);
    free(work.variants);
}
