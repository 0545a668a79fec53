/* The settings that trials ran with, and how they differ. Trials are given by their summaries. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* A member of the summary or, failing that, a setting; NULL if it has neither. */
const json_t *trial_value(json_t *summary, const char *key);

/* {"key": [one value for each trial]} for each setting that is not the same in all of them. */
json_t *trials_differing_settings(const json_t *trials, struct error *error);

/* The same with empty arrays, in memory that does not grow with the trials. */
json_t *trials_varying_keys(const json_t *trials, struct error *error);
