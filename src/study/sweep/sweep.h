/* Many trials of one profile, and their results. */
#pragma once

#include "log/outcome.h"
#include "settings/settings.h"
#include "study/sweep/grid.h"

/* A trial is refused if its settings or its plan are. */
enum ending { ENDING_NONE, ENDING_PASS, ENDING_FAIL, ENDING_ABORTED, ENDING_REFUSED };

struct result {
    enum ending ending;
    double figures[FIGURES]; /* in the order and units of figure_table */
    char *reason, *log;      /* or NULL */
};

struct sweep {
    struct grid grid;
    long shard, shards;     /* it runs the trials whose number % shards is `shard` */
    const char *base;       /* settings text to start from in place of the grid's rig, or NULL */
    const char *logs;       /* folder for a log of each simulated trial, or NULL */
    json_t *about;          /* "profile", "rig" and "plant", as in an outcome */
    uint32_t identity;      /* of everything that decides the results */
    struct result *results; /* one for each trial of the grid */
    long resumed;           /* how many came from earlier runs or other shards */
    FILE *journal;          /* or NULL */
};

/* Checks every variant's settings, with all above `about` set. Close the sweep even if it fails. */
bool sweep_open(struct sweep *sweep, const char *plant, struct error *error);
void sweep_close(struct sweep *sweep);

bool sweep_settings(const struct sweep *sweep, long trial, struct settings *settings,
                    struct error *error);

/* Whether the trial is this shard's and has no result yet. */
bool sweep_is_due(const struct sweep *sweep, long trial);

/* Takes a trial's result from an outcome as outcome_json() gives it. */
void sweep_take(struct sweep *sweep, long trial, const json_t *outcome);

/* And back, with the trial's seed and varied values. */
json_t *sweep_outcome(const struct sweep *sweep, long trial);

const char *ending_name(enum ending ending);
double result_figure(const struct result *result, const char *name);

#define SWEEP_PROGRESS_PERIOD 0.2 /* s */

/* Runs the due trials on the simulated plant, and calls `progress` meanwhile. */
void sweep_simulate(struct sweep *sweep, int jobs,
                    void (*progress)(long done, long due, double elapsed));
