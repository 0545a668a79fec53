/* The joints' way to rest, as cubic B-splines, with the main wave that goes with it. */
#pragma once

#include "model/motion.h"

enum {
    BRAKE_SPANS = 16,
    BRAKE_GIVEN = 3,                /* points that the present motion fixes */
    BRAKE_POINTS = BRAKE_SPANS + 3, /* the last three are one and the same, which is rest */
    BRAKE_WAVE = JOINTS,            /* where in a point the wave's x and y are */
    BRAKE_VALUES = JOINTS + 2,
};

/* Plain data. Span k starts at node k, which points k to k + 2 shape; k + 1 has its wave. */
struct brake_curve {
    double duration; /* s */
    double points[BRAKE_POINTS][BRAKE_VALUES];
};

static inline double brake_span(const struct brake_curve *curve)
{
    return curve->duration / BRAKE_SPANS;
}

/* Makes the curve set out as `from` does. */
void brake_curve_attach(struct brake_curve *curve, const struct joint_state *from);

/* Each joint just slows down smoothly. */
void brake_curve_init(struct brake_curve *curve, const struct joint_state *from, double duration);

/* At any time from 0; at rest after the end. */
struct joint_state brake_curve_at(const struct brake_curve *curve, double time);
