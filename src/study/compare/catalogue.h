/* The trials in a folder: finding one by its id, reading them all, and choosing among them. */
#pragma once

#include <jansson.h>
#include <time.h>

#include "base/error.h"

/* $SPILLRIG_TRIALS, else "trials". */
const char *trial_folder(void);

/*
 * The path of the log that `name` means: a file, an id or any part of one that no other has,
 * "last", or "last~N" for the Nth before that. The caller frees it. NULL on failure.
 */
char *trial_find(const char *directory, const char *name, struct error *error);

/* The summary of a log with its notes, read from its end alone if it can be. NULL on failure. */
json_t *trial_summary(const char *path, struct error *error);

time_t trial_started(const json_t *summary);

/*
 * The summary of every log in the folder, oldest first. Each file that cannot be read is told to
 * `problems`. A folder that does not exist has no trials.
 */
json_t *catalogue_read(const char *directory, FILE *problems, struct error *error);

/* Keeps the trials that meet a condition: KEY=VALUE, KEY!=VALUE, KEY<N, KEY>N or tag=NAME. */
bool trials_filter(json_t *trials, const char *condition, struct error *error);

/* Rising, or falling if the key begins with "-". Equal trials keep their order. */
bool trials_sort(json_t *trials, const char *key, struct error *error);
