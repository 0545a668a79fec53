/*
 * A smoothing spline through unevenly spaced points in space. Its penalty on the fourth derivative
 * makes it a low-pass filter with no lag and a gain of 1 / (1 + (frequency / cutoff)^8).
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "math/spline.h"
#include "math/vector.h"

/* Quintic, with even knots. */
struct lowpass_spline {
    double start;  /* s */
    double cutoff; /* rad/s */
    struct spline spline;
    double *controls; /* the spline's, which the caller frees */
};

struct lowpass_request {
    size_t count;        /* at least 4 */
    const double *times; /* never falling, s */
    const struct vec3 *points;
    double lowest, highest; /* cutoff, rad/s */
    double negligible;      /* an RMS second derivative that is not worth filtering out */
};

/*
 * Chooses the cutoff from the points. Going up in frequency, the second derivative of a motion dies
 * away and that of noise grows, whether from a sensor, rounding or a clock: it cuts between them.
 */
bool lowpass_spline_fit(struct lowpass_spline *spline, const struct lowpass_request *request);

/* The value and its first two derivatives. */
void lowpass_spline_at(const struct lowpass_spline *spline, double time, struct vec3 at[3]);
