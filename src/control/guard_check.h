/* What the guards of the joints share with the others. */
#pragma once

#include "control/guards.h"

#define PATIENCE 0.02       /* with a reading that is out of bounds, s */
#define HEALTH_PATIENCE 0.1 /* with a servo's report on itself, which is prone to glitches, s */
#define LEAK 0.2            /* of a counter, for each second that all is well, s */

/* One tick's checking. */
struct check {
    const struct guard_view *view;
    const struct guard_settings *limits;
    struct breach *breach;
    double period; /* s */
    double dt;     /* counted against a device, which is not to blame for a late tick, s */
};

static inline struct check check_begin(const struct guard_view *view, struct breach *breach)
{
    double period = 1 / view->rig->rate;
    return (struct check){view, view->limits, breach, period, lesser(view->dt, 1.25 * period)};
}

static inline void found(const struct check *check, enum remedy remedy, enum fault_cause cause,
                         int joint, double value)
{
    struct breach *breach = check->breach;
    if (fault_explains(cause, breach->fault.cause))
        breach->fault = (struct fault){cause, joint, check->view->now, value};
    if (remedy > breach->remedy)
        breach->remedy = remedy;
}

/* The leaky counter. At any rate it takes at least two ticks to fill. */
static inline bool persists(const struct check *check, double *counter, bool wrong, double patience)
{
    if (!wrong) {
        *counter = greater(*counter - LEAK * check->dt, 0);
        return false;
    }
    double full = greater(patience, 1.5 * check->period);
    *counter = lesser(*counter + check->dt, 2 * full);
    return *counter > full;
}

/* True of NaN too, unless the guard is off. */
static inline bool exceeds(double value, double limit)
{
    return !(fabs(value) <= limit) && limit < INFINITY;
}

void guards_check_joints(struct guards *guards, const struct check *check);
