/* How commands name trials: by path, id, "last", folder or tag, narrowed by conditions. */
#pragma once

#include "cli/cli.h"

struct trial_filters {
    json_t *conditions; /* as trials_filter() takes them; NULL for none */
};

enum { FILTER_KEYS = 900 }; /* the keys of these options begin here */

/* Rows for a command's table of options. */
// clang-format off
#define TRIAL_FILTER_OPTIONS                                                                       \
    {"tag", FILTER_KEYS, "TAG", 0, "Only trials with this tag", 0},                                \
    {"profile", FILTER_KEYS + 1, "NAME", 0, "Only trials of this profile", 0},                     \
    {"strategy", FILTER_KEYS + 2, "NAME", 0, "Only trials with this strategy", 0},                 \
    {"plant", FILTER_KEYS + 3, "NAME", 0, "Only trials on sim, emulated or hardware", 0},          \
    {"verdict", FILTER_KEYS + 4, "WORD", 0, "Only trials that are pass, fail or aborted", 0},      \
    {"where", FILTER_KEYS + 5, "CONDITION", 0,                                                     \
     "Only trials with a figure or setting as in 'peak_wave_mm>5' or rig=ideal", 0}
// clang-format on

/* Takes one of those options. */
void trial_filters_take(struct trial_filters *filters, int key, const char *value);

/*
 * The summaries of the trials that the arguments name, each a log, an id, "last", "last~N", a
 * folder or "tag:NAME"; with no arguments, of the whole folder of trials. Warns of files that it
 * leaves out, and releases the filters. NULL on failure.
 */
json_t *cli_trials(const struct cli_options *options, struct trial_filters *filters,
                   struct error *error);
