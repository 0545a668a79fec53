/* Many trials of one profile, and their results. */
#pragma once

#include "settings/settings.h"
#include "study/groups.h"
#include "study/sweep/grid.h"
#include "trial/runner.h"

struct sweep {
    struct grid grid;
    long shard, shards; /* it runs the trials whose number % shards is `shard` */
    enum plant_kind plant;
    char *base; /* the daemon's settings, to start from in place of the grid's rig; or NULL */
    const char *folder;                          /* for its journal */
    bool logs;                                   /* and for a log of each simulated trial */
    const struct outside_controller *controller; /* of the simulated trials, or NULL */
    const char *controller_path;                 /* as the user gave it */
    bool equal_time; /* each step of every variant takes as long as the slowest variant's */

    char profile[NAME_SIZE], rig[NAME_SIZE];
    uint32_t identity;  /* of everything that decides the results */
    struct study study; /* a group for each variant */
    long resumed;       /* how many results came from earlier runs or other shards */
    int fixed_count;    /* the last of the grid's sets, which give that time, and are its own */
    FILE *journal;      /* or NULL */
};

/*
 * Checks every variant's settings, with the first of those two parts set. From here on, no file of
 * settings is read again. Close the sweep even if it fails.
 */
bool sweep_open(struct sweep *sweep, struct error *error);
void sweep_close(struct sweep *sweep);

bool sweep_settings(const struct sweep *sweep, long trial, struct settings *settings,
                    struct error *error);

struct result *sweep_result(const struct sweep *sweep, long trial);
long sweep_trial_of(const struct sweep *sweep, const struct result *result);

/* Whether the trial is this shard's and has no result yet. */
bool sweep_is_due(const struct sweep *sweep, long trial);

/* Of all variants together. */
struct census sweep_census(const struct sweep *sweep);

/* Takes in what has been noted of its logged trials since they ran, such as a spill. */
void sweep_heed_notes(struct sweep *sweep);

/* Runs the due trials on the simulated plant. `progress` may be NULL. */
void sweep_simulate(struct sweep *sweep, int jobs,
                    void (*progress)(const char *stage, double share));

/* Takes the results that are already in the folder, and opens this shard's journal there. */
bool journal_open(struct sweep *sweep, struct error *error);

/* Takes over an outcome as the trial's result, or with none the refusal. Safe from any thread. */
void journal_add(struct sweep *sweep, long trial, json_t *outcome, const struct error *refusal);

/* False if any result could not be written. */
bool journal_flush(struct sweep *sweep);

/* For a sweep that is complete and reported. */
void journal_remove(const struct sweep *sweep);
