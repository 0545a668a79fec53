/* Trials side by side: their figures, the settings that differ, and how far their signals part. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "base/error.h"

enum { COMPARED_MAX = 26, TOLERANCES_MAX = 64 }; /* the columns go by letters */

struct compare_request {
    json_t *trials; /* from trial_summary(); the first, or its group, is the baseline */
    const char *by; /* "tag" or a key to group them by, or NULL */
    /* NAME=AMOUNT or NAME=N%, for a figure or a signal; N% alone is for every main figure. */
    const char *tolerances[TOLERANCES_MAX];
    int tolerance_count;
};

/*
 * {"trials" or "groups", "figures", "signals", "settings", "regressions"}, in which each array has
 * one item for each trial or group. docs/trials.md has the members. NULL on failure.
 */
json_t *compare_trials(const struct compare_request *request, struct error *error);

void compare_print(FILE *out, const json_t *comparison);
