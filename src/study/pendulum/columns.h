/* The signals of a pendulum experiment, for its log and its CSV file. */
#pragma once

#include <stdio.h>

#include "base/field.h"
#include "study/pendulum/specimen.h"

enum { BENCH_COLUMNS_MAX = 32 };

struct bench_row {
    double time; /* s */
    struct observation seen[SPECIMEN_ROLES];
    double separation; /* of the twin, over both angles, rad */
};

/* Those that apply to one experiment. */
struct bench_columns {
    struct field fields[BENCH_COLUMNS_MAX];
    const char *headings[BENCH_COLUMNS_MAX];
    size_t count;
};

void columns_choose(struct bench_columns *columns, const struct experiment *experiment);
void columns_print_header(const struct bench_columns *columns, FILE *out);
void columns_print_row(const struct bench_columns *columns, const struct bench_row *row, FILE *out);
