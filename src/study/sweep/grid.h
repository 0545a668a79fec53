/* The trials of a sweep: every combination of listed values, each with several seeds and draws. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/error.h"
#include "settings/sources.h"

enum { VARIED_MAX = 16, VARIANTS_MAX = 4096, SWEEP_TRIALS_MAX = 1000000 };

struct varied {
    char *key;
    json_t *values;   /* the texts of a list, or NULL for a range */
    double low, high; /* of a range, in `unit` */
    char unit[32];
};

/* Trial i is variant i % variants with seed `seed` + i / variants, so variants are interleaved. */
struct grid {
    struct settings_sources sources;
    struct varied varied[VARIED_MAX];
    int varied_count;
    bool draws;    /* whether any key has a range */
    long variants; /* at least 1 */
    long repeats;
    uint64_t seed;
};

/* Takes KEY=A,B,.. or KEY=LOW..HIGH. The grid starts as zeros with `variants` at 1. */
bool grid_vary(struct grid *grid, const char *text, struct error *error);
void grid_free(struct grid *grid);

long grid_trials(const struct grid *grid);
uint64_t grid_seed(const struct grid *grid, long trial);

/* The text of each varied key's value in this trial, as a new array. */
json_t *grid_values(const struct grid *grid, long trial);

/* The grid's sources with this trial's values on top. Release what it gives once they are used. */
json_t *grid_sources(const struct grid *grid, long trial, struct settings_sources *sources);
