/* The trials of a sweep: every combination of listed values, each with several seeds and draws. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "settings/sources.h"

enum { VARIED_MAX = 16, VARIANTS_MAX = 4096, SWEEP_TRIALS_MAX = 1000000 };

struct varied {
    char *text; /* a copy of what was given, cut up into: */
    const char *key;
    const char **values; /* those of a list, or NULL for a range */
    long count;          /* 1 for a range */
    double low, high;    /* of a range */
    const char *unit;
};

/* Trial i is variant i % variants with seed `seed` + i / variants, so variants are interleaved. */
struct grid {
    struct settings_sources sources;
    struct varied varied[VARIED_MAX];
    int varied_count;
    bool draws;             /* whether any key has a range */
    long variants, repeats; /* at least 1 */
    uint64_t seed;
};

/* Takes KEY=A,B,.. or KEY=LOW..HIGH. The grid starts as zeros with `variants` at 1. */
bool grid_vary(struct grid *grid, const char *text, struct error *error);
void grid_free(struct grid *grid);

static inline long grid_trials(const struct grid *grid)
{
    return grid->variants * grid->repeats;
}

static inline uint64_t grid_seed(const struct grid *grid, long trial)
{
    return grid->seed + (uint64_t)(trial / grid->variants);
}

/* The text of one varied key's value in this trial. Free it. */
char *grid_value(const struct grid *grid, long trial, int key);

/* Such as "strategy=level pid.kp=0.2", with or without the values that are `drawn`. Free it. */
char *grid_name(const struct grid *grid, long trial, bool drawn);

/* The grid's sources with this trial's values on top. Gives the memory of those; free it after. */
char *grid_sources(const struct grid *grid, long trial, struct settings_sources *sources);
