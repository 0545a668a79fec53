/*
 * The joints' way from now to rest: a cubic spline, kept as its values at even steps. Its knots
 * stay where they are in time, so that what is left of one horizon is a candidate for the next.
 */
#pragma once

#include "model/robot.h"
#include "motion/constraint.h"

enum { MAX_SPANS = 22, MAX_SPAN_STEPS = 8, MAX_STEPS = MAX_SPANS * MAX_SPAN_STEPS };

/* Plain data. */
struct horizon {
    double dt;      /* of one step, s */
    int span_steps; /* between knots */
    int phase;      /* steps from the last knot to at[0] */
    int steps;      /* at[steps] is at rest, and on a knot */
    struct joint_state at[MAX_STEPS + 1];
};

/* Takes each joint from this motion to rest at the end of `spans`, at an even deceleration. */
void horizon_stop(struct horizon *horizon, const struct robot *robot,
                  const struct joint_state *from, int spans);

static inline int horizon_spans(const struct horizon *horizon)
{
    return (horizon->steps + horizon->phase) / horizon->span_steps;
}

static inline bool horizon_is_knot(const struct horizon *horizon, int step)
{
    return step == 0 || (step + horizon->phase) % horizon->span_steps == 0;
}

/* Adds rest at the end, until it has this many spans, counting the one that has begun. */
void horizon_extend(struct horizon *horizon, int spans);

/* Drops the first step. */
void horizon_shift(struct horizon *horizon);

/* Within the first step. */
struct joint_state horizon_at(const struct horizon *horizon, double time);

/* The jerk is that of the step which follows. */
static inline double horizon_value(const struct horizon *horizon, int step, enum derivative order,
                                   int j)
{
    const struct joint_state *at = &horizon->at[step];
    if (order == ORDER_JERK)
        return step < horizon->steps ? (at[1].accel[j] - at->accel[j]) / horizon->dt : 0;
    return order == ORDER_ANGLE ? at->angle[j] : order == ORDER_SPEED ? at->speed[j] : at->accel[j];
}

/*
 * The changes to one joint's spline that keep its present motion and its rest at the end: one for
 * each free control point. This is how those from `first` on change it at one step.
 */
struct basis {
    int first, count;
    double weight[ORDERS][4];
};

/* Fills in the basis at every step, and gives the number of free control points. */
int horizon_basis(const struct horizon *horizon, struct basis basis[MAX_STEPS + 1]);

/* `change` has each joint of the first free point, then of the second, and so on, rad. */
void horizon_move(const struct horizon *from, const struct basis *basis, int joints,
                  const double *change, struct horizon *to);
