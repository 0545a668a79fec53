/* What the guards of the joints share with the others. */
#pragma once

#include "control/guards/guards.h"

#define PATIENCE 0.02       /* with a reading that is out of bounds, s */
#define HEALTH_PATIENCE 0.1 /* with a servo's report on itself, which is prone to glitches, s */
#define LEAK 0.2            /* of a counter, for each second that all is well, s */

static inline void found(const struct guard_view *view, enum remedy remedy, enum fault_cause cause,
                         int joint, double value)
{
    struct breach *breach = view->breach;
    if (fault_explains(cause, breach->fault.cause))
        breach->fault = (struct fault){cause, joint, view->now, value};
    if (remedy > breach->remedy)
        breach->remedy = remedy;
}

/* The leaky counter. At any rate it takes at least two ticks to fill. */
static inline bool persists(const struct guard_view *view, double *counter, bool wrong,
                            double patience)
{
    if (!wrong) {
        *counter = greater(*counter - LEAK * view->dt, 0);
        return false;
    }
    double full = greater(patience, 1.5 * view->period);
    *counter = lesser(*counter + view->dt, 2 * full);
    return *counter > full;
}

/* True of NaN too, unless the guard is off. */
static inline bool exceeds(double value, double limit)
{
    return !(fabs(value) <= limit) && limit < INFINITY;
}

void guards_check_joints(struct guards *guards, const struct guard_view *view);
