/* Runs a sweep's trials on the simulated plant, as one ensemble. */
#include <pthread.h>
#include <stdlib.h>

#include "study/sweep/sweep.h"
#include "trial/ensemble.h"
#include "trial/prepare.h"

/* All that the trials of a variant share, unless each draws settings of its own. */
struct prepared {
    struct settings settings;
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
    long *due; /* the trial that each member of the ensemble is */
    int count;
    struct variant *variants;
    int planning_threads; /* the jobs that would else wait for a variant's plan */
    void (*progress)(const char *stage, double share);
};

/* A member is varied and taken on one thread, with no other in between. */
static _Thread_local struct prepared *present;

static struct prepared *prepare(const struct work *work, long trial)
{
    struct prepared *prepared = allocated(calloc(1, sizeof *prepared));
    struct settings *settings = &prepared->settings;
    if (!sweep_settings(work->sweep, trial, settings, &prepared->error))
        return prepared;
    prepared->plan = prepare_trial(settings, (struct workload){.threads = work->planning_threads},
                                   NULL, &prepared->error);
    if (!prepared->plan)
        settings_free(settings);
    return prepared;
}

static bool vary(void *context, int member, struct simulation *simulation, struct error *error)
{
    const struct work *work = context;
    const struct grid *grid = &work->sweep->grid;
    const long trial = work->due[member];
    struct variant *variant = &work->variants[trial % grid->variants];
    pthread_mutex_lock(&variant->lock);
    if (!grid->draws && !variant->prepared)
        variant->prepared = prepare(work, trial);
    pthread_mutex_unlock(&variant->lock);
    present = grid->draws ? prepare(work, trial) : variant->prepared;
    simulation->settings = &present->settings;
    simulation->plan = present->plan;
    simulation->seed = grid_seed(grid, trial);
    *error = present->error;
    return present->plan != NULL;
}

static bool take(void *context, int member, const struct outcome *outcome,
                 const struct error *error)
{
    const struct work *work = context;
    const struct grid *grid = &work->sweep->grid;
    const long trial = work->due[member];
    journal_add(work->sweep, trial, outcome ? outcome_json(outcome) : NULL, error);
    if (grid->draws || atomic_fetch_sub(&work->variants[trial % grid->variants].left, 1) == 1) {
        if (present->plan)
            settings_free(&present->settings);
        free(present->plan);
        free(present);
    }
    return true;
}

static void show_progress(void *context, int done)
{
    const struct work *work = context;
    journal_flush(work->sweep);
    if (work->progress)
        work->progress("trials", (double)done / work->count);
}

void sweep_simulate(struct sweep *sweep, int jobs,
                    void (*progress)(const char *stage, double share))
{
    const struct grid *grid = &sweep->grid;
    AUTO_FREE long *due = allocated(calloc(grid_trials(grid), sizeof *due));
    AUTO_FREE struct variant *variants = allocated(calloc(grid->variants, sizeof *variants));
    const int planning = grid->draws || jobs < grid->variants ? 1 : jobs / (int)grid->variants;
    struct work work = {sweep, due, 0, variants, planning, progress};
    for (long variant = 0; variant < grid->variants; variant++)
        pthread_mutex_init(&work.variants[variant].lock, NULL);
    for (long trial = 0; trial < grid_trials(grid); trial++) {
        if (!sweep_is_due(sweep, trial))
            continue;
        work.due[work.count++] = trial;
        work.variants[trial % grid->variants].left++;
    }
    const struct simulation each = {.directory = sweep->logs ? sweep->folder : NULL,
                                    .controller = sweep->controller};
    ensemble_run(&(struct ensemble){work.count, jobs, each, vary, take, show_progress, &work});
}
