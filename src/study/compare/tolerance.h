/* How much worse than its baseline a trial may be. */
#pragma once

#include <jansson.h>

#include "base/error.h"

struct tolerance {
    char name[64]; /* of a figure or a signal, with its unit; empty for every main figure */
    double amount; /* in that unit, or a share of the baseline's figure */
    bool relative;
};

/* The names are the keys of the two objects. A name may leave out its unit if the amount has it. */
bool tolerance_parse(const char *text, const json_t *figures, const json_t *signals,
                     struct tolerance *tolerance, struct error *error);

/* A sentence for each way in which a column of the comparison is worse than the tolerances let. */
json_t *find_regressions(const json_t *comparison, const struct tolerance *tolerances, int count);
