/* How progress along a path goes from 0 to 1 in a given time. Every law is symmetric. */
#pragma once

#include "plan/path.h"

enum { TIMING_BOXES = 5, TIMING_BREAKS = 1 << TIMING_BOXES };

enum timing_law {
    TIMING_QUINTIC, /* minimum jerk */
    TIMING_NONIC,   /* four continuous derivatives, which a tilting cup needs */
    TIMING_BOXED,   /* a step passed through a chain of moving averages; each adds a derivative */
};

/* Plain data. */
struct timing {
    enum timing_law law;
    int boxes;
    double duration;            /* s */
    double cruise;              /* QUINTIC: time at top speed, s */
    double width[TIMING_BOXES]; /* BOXED: they add up to the duration, s */
};

/* Progress and its derivatives, for any time. */
void timing_at(const struct timing *timing, double time, double progress[PATH_ORDERS]);

/* The times at which a derivative jumps, in order, with 0 and the duration. Gives how many. */
int timing_breaks(const struct timing *timing, double times[TIMING_BREAKS]);

/*
 * A trapezoid of speed whose ramps take `ramp` of it, rounded by boxes of these widths. They must
 * leave some of the duration.
 */
struct timing timing_boxed(double duration, double ramp, const double *rounding, int count);

/* Scales the ramps of a long path, which should cruise for most of its length. At most 1. */
double timing_ramp_share(const struct path *path);

enum { SMOOTH_TIMINGS = 17 };

/* Those with the four continuous derivatives that a tilting cup needs; 0 is the smoothest. */
struct timing timing_smooth(const struct path *path, int variant, double duration);
