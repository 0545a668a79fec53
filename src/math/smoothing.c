#include "math/smoothing.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/scalar.h"

static const double REACH = 4.5; /* of the window, in widths */

void smooth_add(struct smooth_series *series, double time, const double values[SMOOTH_CHANNELS])
{
    if (!series->count)
        series->start = time, series->last_time = time - SMOOTH_STEP;
    double span = time - series->last_time;
    if (!(span > 0))
        return;
    for (double at; (at = series->start + SMOOTH_STEP * (double)series->count) <= time;) {
        series->grid = grown(series->grid, series->count, sizeof *series->grid);
        double back = span > series->longest_gap ? NAN : (time - at) / span;
        for (int c = 0; c < SMOOTH_CHANNELS; c++)
            series->grid[series->count][c] = values[c] + back * (series->last[c] - values[c]);
        series->count++;
    }
    series->last_time = time;
    memcpy(series->last, values, sizeof series->last);
}

bool smooth_at(const struct smooth_series *series, double time, double width, struct smoothed *out)
{
    double centre = (time - series->start) / SMOOTH_STEP, steps = width / SMOOTH_STEP;
    if (!(centre - REACH * steps >= 0 && centre + REACH * steps + 1 < (double)series->count))
        return false;
    /* Taken from the middle value, so that cutting the window off leaves no constant error. */
    const double *middle = series->grid[(size_t)centre];
    *out = (struct smoothed){0};
    memcpy(out->value, middle, sizeof out->value);
    for (size_t i = (size_t)(centre - REACH * steps); (double)i < centre + REACH * steps + 1; i++) {
        double x = ((double)i - centre) / steps;
        double weight = exp(-x * x / 2) / (steps * sqrt(2 * M_PI));
        for (int c = 0; c < SMOOTH_CHANNELS; c++) {
            double part = weight * (series->grid[i][c] - middle[c]);
            out->value[c] += part;
            out->rate[c] += part * x / width;
            out->accel[c] += part * (x * x - 1) / square(width);
        }
    }
    return !isnan(out->value[0]);
}

void smooth_free(struct smooth_series *series)
{
    free(series->grid);
    *series = (struct smooth_series){0};
}
