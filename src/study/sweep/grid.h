/* The trials of a sweep: every combination of listed values, each with several seeds and draws. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "settings/sources.h"

enum { VARIED_MAX = 16, VARIANTS_MAX = 4096, SWEEP_TRIALS_MAX = 1000000 };

struct varied {
    char *key;
    char **values; /* the texts of a list, or NULL for a range */
    size_t count;
    double low, high; /* of a range, in `unit` */
    char unit[32];
};

/* Trial i is variant i % variants with seed `seed` + i / variants, so variants are interleaved. */
struct grid {
    struct settings_sources sources;
    struct varied varied[VARIED_MAX];
    int varied_count;
    int fixed_count; /* the last of the sources' sets, which the grid owns */
    bool draws;      /* whether any key has a range */
    long variants;   /* at least 1 */
    long repeats;
    uint64_t seed;
};

/* Takes KEY=A,B,.. or KEY=LOW..HIGH. The grid starts as zeros with `variants` at 1. */
bool grid_vary(struct grid *grid, const char *text, struct error *error);

/* Takes over a KEY=VALUE for every trial. */
bool grid_fix(struct grid *grid, char *text, struct error *error);
bool grid_varies(const struct grid *grid, const char *key);
void grid_free(struct grid *grid);

long grid_trials(const struct grid *grid);
uint64_t grid_seed(const struct grid *grid, long trial);

/* The text of one varied key's value in this trial. Free it. */
char *grid_value(const struct grid *grid, long trial, int key);

/* The values that a variant takes from the lists, such as "strategy=level pid.kp=0.2". Free it. */
char *grid_variant_name(const struct grid *grid, long variant);

/* The grid's sources with this trial's values on top. */
struct settings_sources grid_sources(const struct grid *grid, long trial);
void grid_sources_free(const struct grid *grid, struct settings_sources *sources);
