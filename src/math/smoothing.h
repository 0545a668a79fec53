/* Unevenly sampled signals, seen through one Gaussian window, with their first two derivatives. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { SMOOTH_CHANNELS = 6 };

#define SMOOTH_STEP 0.002 /* of the grid, s */

/* Samples joined by straight lines, on an even grid. Starts as all zero but for `longest_gap`. */
struct smooth_series {
    double longest_gap; /* between samples that may be joined, s */
    double start, last_time, last[SMOOTH_CHANNELS];
    double (*grid)[SMOOTH_CHANNELS]; /* NaN in a gap */
    size_t count;
};

struct smoothed {
    double value[SMOOTH_CHANNELS], rate[SMOOTH_CHANNELS], accel[SMOOTH_CHANNELS];
};

/* A sample that is no later than the last is ignored. */
void smooth_add(struct smooth_series *series, double time, const double values[SMOOTH_CHANNELS]);

/* `width` is the window's standard deviation, s. False if it meets a gap or an end. */
bool smooth_at(const struct smooth_series *series, double time, double width, struct smoothed *out);

void smooth_free(struct smooth_series *series);
