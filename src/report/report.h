/* Trials as one HTML page that opens offline. */
#pragma once

#include "study/groups.h"

enum { REPORTED_MAX = 12, REPORT_POINTS = 16384, REPORT_POINTS_MAX = 100000 };

/* `trials` are from trial_summary(). Each signal keeps at most `points` points, and its peaks. */
bool report_write(json_t *trials, size_t points, const char *path, struct error *error);

/* Every trial of a study, with its statistics; and the signals of each group's worst trial. */
bool report_write_study(const struct study *study, const char *title, size_t points,
                        const char *path, struct error *error);
