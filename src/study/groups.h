/*
 * Trials in groups, and what can be concluded from them. A sweep's variants and the groups of
 * `compare --by` are both these.
 */
#pragma once

#include <stdint.h>

#include "base/text.h"
#include "log/outcome.h"
#include "math/statistics.h"

enum { STUDY_FIGURES_MAX = 48 };

/* A trial is refused if its settings or its plan are. */
enum ending { ENDING_NONE, ENDING_PASS, ENDING_FAIL, ENDING_ABORTED, ENDING_REFUSED, ENDINGS };

struct result {
    enum ending ending; /* ENDING_NONE until it has run */
    enum plant_kind plant;
    uint64_t seed;
    double *figures;    /* one for each of the study's, in its name's unit; NaN if not measured */
    char *reason, *log; /* or NULL */
};

struct group {
    char *name;
    struct result *results; /* in order of their seeds; a part of the study's */
    long count;
};

struct study {
    char figures[STUDY_FIGURES_MAX][NAME_SIZE];
    int figure_count;
    struct result *results;
    struct group *groups;
    long result_count, group_count;
};

/* Makes room for at most so many. */
void study_init(struct study *study, long groups, long results);
struct group *study_add_group(struct study *study, const char *name, long results);
void study_free(struct study *study);

/* The figure's index, or -1. One is added only if it is new, and there is room. */
int study_figure(const struct study *study, const char *name);
void study_add_figure(struct study *study, const char *name);

/* Fills in all of a result but its seed, from an outcome as a log or the daemon gives it. */
void study_take(const struct study *study, struct result *result, const json_t *outcome);

const char *ending_name(enum ending ending);

/* A, B and so on; after Z come A2 to Z2. */
struct number_text group_letter(long index);

/* Of the trials that have run. */
struct census {
    long trials, endings[ENDINGS], plants[PLANT_KINDS];
    double passed; /* share */
    struct confidence pass_rate;
    const struct result *worst; /* by its ending, then its spill risk; NULL if there are none */
};

struct census group_census(const struct study *study, const struct group *group);

/* The group that the others are held against: the first in which any trial ran. */
long study_baseline(const struct study *study);

enum finding { FINDING_NONE, FINDING_SAME, FINDING_NOISE, FINDING_LOWER, FINDING_HIGHER };

/* One figure of one group. Whatever there are too few trials to tell is NaN. */
struct statistics {
    double mean, deviation, least, most, worst;
    struct confidence interval;
    double difference; /* from the baseline */
    struct confidence difference_interval;
    bool paired; /* seed by seed, since both groups ran the same ones; else by Welch's test */
    enum finding finding;
};

struct statistics group_statistics(const struct study *study, const struct group *group,
                                   int figure);

/* Such as "within noise"; "" for none. */
const char *finding_name(enum finding finding);

/* Of most figures, more is worse. */
bool figure_is_worse_when_lower(const char *name);
