/* What was learned about one plan on one arm: a smooth offset to its joint angles. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "math/spline.h"
#include "model/motion.h"

enum { CORRECTION_POINTS = 200, CORRECTION_REACH = 4 };

#define CORRECTION_MOST (3 * DEGREE) /* of any point, rad */

struct correction_point {
    double angle[MAX_JOINTS]; /* rad */
};

/* A uniform cubic B-spline that starts and ends at rest on zero. With no points it does nothing. */
struct correction {
    double duration;       /* of the plan that it is for, s */
    uint32_t profile, rig; /* checksums of the settings that it was learned with */
    size_t count;
    struct correction_point points[CORRECTION_POINTS];
};

/*
 * The weights of CORRECTION_REACH points in one derivative at this time. Gives the first of those
 * points; any before 0 or past the last are zero.
 */
int correction_basis(const struct correction *correction, double time, int order,
                     double weights[SPLINE_REACH]);

void correction_add(const struct correction *correction, double time, struct joint_state *joints);

/* Whether it was learned for a plan of this duration. */
bool correction_fits(const struct correction *correction, double plan_duration);
