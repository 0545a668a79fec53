/* Trials as one HTML page that opens offline. */
#pragma once

#include <jansson.h>

#include "base/error.h"

enum { REPORTED_MAX = 12, REPORT_POINTS = 16384, REPORT_POINTS_MAX = 100000 };

/* `trials` are from trial_summary(). Each signal keeps at most `points` points, and its peaks. */
bool report_write(json_t *trials, size_t points, const char *path, struct error *error);
