/* Shapes a brake for the least wave within the arm's limits, by Gauss-Newton steps. */
#pragma once

#include "plan/brake_curve.h"
#include "plan/carrier.h"

/* What is still wrong with a curve. */
struct brake_flaws {
    double wave;     /* the highest in its second half, or left after it, m */
    double use;      /* the most of any joint limit, as a share of what a brake may use */
    double trespass; /* further out of bounds than at the start, m */
    double cost;
};

/* Improves a curve that is attached to `from`, in no more than `steps` steps. */
struct brake_flaws brake_fit(struct brake_curve *curve, const struct carrier *carrier,
                             const struct joint_state *from, int steps);
