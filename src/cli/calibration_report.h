/* A calibration, as text and as JSON. `trial` is the outcome that it came from. */
#pragma once

#include "log/outcome.h"
#include "study/calibration/calibration.h"

void calibration_print(FILE *out, const struct calibration *found, const struct rig *rig,
                       const json_t *trial, const char *file);
json_t *calibration_json(const struct calibration *found, const json_t *trial, const char *file);
