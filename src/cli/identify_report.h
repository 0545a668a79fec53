/* What `identify` found, as text, as JSON and as charts. `rig` has the figures found. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "study/tuning/identify.h"

void identify_print(FILE *out, const struct identification *found, const struct rig *rig);
json_t *identify_json(const struct identification *found, const struct rig *rig);

/* Each joint's frequency response at the ready pose, for page_write_charts(). */
json_t *identify_page(const struct rig *before, const struct rig *rig);
