/*
 * The `pendulum` strategy's reference model, which runs live in the tick. It takes steps of its
 * own, each of which gives a knot, so the motion is the same at any tick rate and is what was
 * checked.
 */
#pragma once

#include <stdbool.h>

#include "model/robot.h"
#include "model/steering.h"
#include "motion/trajectory.h"
#include "plan/timing.h"

#define SWING_LONGEST_STEP 0.02 /* s */

/* All that a plan stores of a step. Plain data. */
struct swing {
    struct path_shape shape;
    struct timing timing;
    double rod;            /* m */
    double depth;          /* of the bob below the surface, m */
    double to[MAX_JOINTS]; /* rad */
    int steps;
    int chases; /* whether its aim moves along the path by the timing, or is fixed at the end */
};

/* Plain data. */
struct swinging {
    struct steering steering;
    struct aim aim;   /* at the knot's time */
    struct knot knot; /* the latest */
    int step;
};

void swing_begin(struct swinging *swinging, const struct swing *swing, const struct vec3 *controls,
                 const double from[MAX_JOINTS]);

/* Gives the next knot; the last is at rest on the end. False if it is out of the arm's reach. */
bool swing_advance(struct swinging *swinging, const struct swing *swing,
                   const struct vec3 *controls, const struct robot *robot);
