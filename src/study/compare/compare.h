/* Trials side by side: their figures, the settings that differ, and how far their signals part. */
#pragma once

#include "base/field.h"
#include "study/compare/align.h"
#include "study/groups.h"

enum { COMPARED_MAX = 26, GROUP_KEYS_MAX = 8, TOLERANCES_MAX = 64 };
enum { MAIN_SIGNALS = 6 }; /* a log's first ones, which are compared unasked */

struct compare_request {
    json_t *trials; /* from trial_summary(); the first, or its group, is the baseline */
    const char *by[GROUP_KEYS_MAX]; /* "tag" or keys to group them by; with none, each is a group */
    int by_count;
    /* NAME=AMOUNT or NAME=N%, for a figure or a signal; N% alone is for every main figure. */
    const char *tolerances[TOLERANCES_MAX];
    int tolerance_count;
};

struct comparison {
    const struct compare_request *request;
    struct study study;
    json_t *members[COMPARED_MAX]; /* each group's summaries */
    json_t *varying[COMPARED_MAX]; /* the keys in which they differ, but for the seed */
    json_t *settings;              /* as trials_differing_settings(), of each group's first */
    struct compared_signal {
        char name[NAME_SIZE];
        struct signal_gap gaps[COMPARED_MAX];
    } signals[MAIN_SIGNALS + TOLERANCES_MAX];
    int signal_count;
    char *regressions; /* a line for each way in which a group is worse than the tolerances let */
};

/* Free it even if that fails. */
bool compare_trials(struct comparison *comparison, const struct compare_request *request,
                    struct error *error);
void comparison_free(struct comparison *comparison);

/* How much worse than its baseline a trial may be. */
struct tolerance {
    char name[NAME_SIZE]; /* of a figure or a signal, with its unit; empty for every main figure */
    double amount;        /* in that unit, or a share of the baseline's figure */
    bool relative;
};

/* A name may leave out its unit if the amount has it. `signals` may be NULL. */
bool tolerance_parse(const char *text, const struct study *study, const struct topic *signals,
                     struct tolerance *tolerance, struct error *error);
char *find_regressions(const struct comparison *comparison, const struct tolerance *tolerances);
