/* Trials side by side: their figures, the settings that differ, and how far their signals part. */
#pragma once

#include "base/field.h"
#include "study/groups.h"

enum { COMPARED_MAX = 26, TOLERANCES_MAX = 64 };
enum { MAIN_SIGNALS = 6 }; /* a log's first ones, which are compared unasked */

/* How much worse than its baseline a trial may be. */
struct tolerance {
    enum { TOLERANCE_NONE, TOLERANCE_GENERAL, TOLERANCE_NAMED } from;
    double amount; /* in the unit of its figure or signal, or a share of the baseline's figure */
    bool relative;
};

struct comparison {
    json_t *trials;        /* from trial_summary(); the first, or its group, is the baseline */
    const char *const *by; /* "tag" or keys to group them by; with none, each is a group */
    int by_count;
    const char *const *tolerances; /* NAME=AMOUNT or NAME=N%; N% alone is for every main figure */
    int tolerance_count;

    /* The rest starts as zero. */
    char *keys; /* `by`, with commas between */
    struct study study;
    struct tolerance allowed[STUDY_FIGURES_MAX];
    json_t *members;  /* for each group, its "ids", and the keys in which it "varies" */
    json_t *settings; /* as trials_differing_settings(), of each group's first */
    struct compared_signal {
        char name[NAME_SIZE];
        struct tolerance allowed;
        double rms[COMPARED_MAX], most[COMPARED_MAX]; /* of each trial's gap; NaN if it lacks it */
    } signals[MAIN_SIGNALS + TOLERANCES_MAX];
    int signal_count;
    char *regressions; /* a line for each way in which a group is worse than allowed, or NULL */
};

/* Free it even if that fails. */
bool compare_trials(struct comparison *comparison, struct error *error);
void comparison_free(struct comparison *comparison);

/* Its stages. A tolerance's name may leave out its unit. `signals` are the baseline's, or NULL. */
bool compare_take_tolerance(struct comparison *comparison, const char *text,
                            const struct topic *signals, struct error *error);
bool compare_signals(struct comparison *comparison, size_t trial, struct error *error);
void compare_find_regressions(struct comparison *comparison, long group);
