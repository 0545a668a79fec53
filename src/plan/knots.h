/* A plan as bare joint motion, which is all that the tick plays and all that a log keeps of it. */
#pragma once

#include "motion/trajectory.h"
#include "plan/plan.h"

/* A run of knots, with times from zero. Segments follow one another, and may share knots. */
struct knot_segment {
    int step; /* of the profile */
    int first, count;
};

struct plan_knots {
    struct knot *knots; /* the first is where the plan starts */
    struct knot_segment *segments;
    size_t knot_count, segment_count;
};

struct plan_knots plan_to_knots(const struct plan *plan, const struct rig *rig);
void plan_knots_free(struct plan_knots *knots);

/* A plan that plays bit for bit as the one that gave the knots. NULL if no plan gives them. */
struct plan *plan_from_knots(const struct plan_knots *knots);
