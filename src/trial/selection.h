/* Choosing and sorting trials by what their summaries and settings say. */
#pragma once

#include <jansson.h>

#include "math/error.h"

/* A log's settings as {"key": "value"}, kept in its summary as "settings". NULL on failure. */
const json_t *trial_settings(json_t *summary, struct error *error);

/* A member of the summary or, failing that, a setting; NULL if it has neither. */
const json_t *trial_value(json_t *summary, const char *key);

/* Keeps the trials that meet a condition: KEY=VALUE, KEY!=VALUE, KEY<N, KEY>N or tag=NAME. */
bool trials_filter(json_t *trials, const char *condition, struct error *error);

/* Rising, or falling if the key begins with "-". Equal trials keep their order. */
bool trials_sort(json_t *trials, const char *key, struct error *error);

/* {"key": [one value for each trial]} for each setting that is not the same in all of them. */
json_t *trials_differing_settings(json_t *trials, struct error *error);

/* The keys of those settings but the seed, in memory that does not grow with the trials. */
json_t *trials_varying_keys(const json_t *trials, struct error *error);
