/* The limits that a plan must hold, and how much of each it uses. */
#pragma once

#include <stdbool.h>

#include "base/scalar.h"

/* Those from LIMIT_WAVE on are the liquid's, which a step with a given duration may pass. */
enum limit {
    LIMIT_RANGE,
    LIMIT_TABLE,
    LIMIT_WORKSPACE,
    LIMIT_CORRIDOR,
    LIMIT_SPEED,
    LIMIT_ACCEL,
    LIMIT_JERK,
    LIMIT_TORQUE,
    LIMIT_WAVE,
    LIMIT_RESIDUAL,
    LIMIT_HEAVE,
    LIMITS
};

/* How much of each limit a motion uses. Plain data. */
struct usage {
    double of[LIMITS]; /* 1 at the limit; 0 where it does not apply */
    int joint[LIMITS]; /* which joint uses most, for the limits of joints; else -1 */
    double wave;       /* the highest during the motion, over all pitches, m */
    double residual;   /* the same in the second after it, m */
    double tilt;       /* the greatest, rad */
};

/* Whether each limit before `end` holds, with a margin for what falls between samples. */
bool usage_holds(const struct usage *usage, enum limit end);

/* The most used of the limits before `end`, which is LIMIT_WAVE or LIMITS. */
enum limit usage_worst(const struct usage *usage, enum limit end);

const char *limit_name(enum limit limit);

struct usage usage_none(void);

/* Keeps the greater of each figure. */
void usage_join(struct usage *usage, const struct usage *other);

/* Keeps the greater use. NaN counts as past any limit. */
static inline void usage_note(struct usage *usage, enum limit limit, int joint, double use)
{
    if (!(use <= usage->of[limit])) {
        usage->of[limit] = isnan(use) ? INFINITY : use;
        usage->joint[limit] = joint;
    }
}
