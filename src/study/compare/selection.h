/* Choosing and sorting trials by what their summaries and settings say. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* Keeps the trials that meet a condition: KEY=VALUE, KEY!=VALUE, KEY<N, KEY>N or tag=NAME. */
bool trials_filter(json_t *trials, const char *condition, struct error *error);

/* Rising, or falling if the key begins with "-". Equal trials keep their order. */
bool trials_sort(json_t *trials, const char *key, struct error *error);
