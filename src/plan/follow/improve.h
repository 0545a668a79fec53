/*
 * One update of a horizon, by a step of sequential quadratic programming. The cost is a sum of
 * squares, taken by Gauss-Newton. The limits enter as cutting planes: each trial is run through the
 * full models, and gives a plane wherever it breaks one. A trial replaces the horizon only if it
 * breaks the limits no more than that does, so a horizon that holds them always will.
 *
 * The work is bounded and counted, never timed. It takes under 3 MB of stack, and no other memory.
 */
#pragma once

#include "motion/usage.h"
#include "motion/waves.h"
#include "plan/follow/horizon.h"

/* Each is the miss of the target, in m, that costs as much as one unit of something else. */
struct weights {
    double miss;           /* 1 to follow; less where the place hardly matters */
    double speed;          /* a m/s of the cup */
    double end;            /* more on the miss at the end */
    double side, heave;    /* a g of force across the cup where the main wave feels it; and along */
    double tilt;           /* a radian of it at the end */
    double effort[ORDERS]; /* a joint's whole limit; for the angle, a radian from `posture` */
    /* The trust region: the same forces and efforts, as changes from the horizon that stands. */
    double side_change, heave_change;
    double change[ORDERS];
};

#define LOOK_AHEAD 0.3 /* time constant with which the target's velocity is carried on, s */

/* Which limits an update looks at. Each has those below it. */
enum heed { HEED_SPREAD, HEED_WAVE /* at the nominal frequency */, HEED_INSTANTS, HEED_JOINTS };

struct objective {
    struct weights weights;
    struct vec3 target, velocity; /* m, m/s */
    const double *posture;        /* rad */
    enum heed heed;
    double damping; /* from 1 up: it narrows the trust region */
};

struct improvement {
    bool moved;         /* a trial replaced the horizon */
    bool whole;         /* and it was the whole step */
    struct usage usage; /* of the horizon that now stands */
};

/* The models that it runs: both, as for a plan, unless there are too many liquids for a tick. */
static inline struct wave_models horizon_models(const struct limits *limits)
{
    const bool few = limits->payload && limits->payload->liquid_count <= 2;
    return (struct wave_models){limits->payload, few, limits->of.spread};
}

/* Takes waves from the horizon's start through this share of its first step: a half, or all. */
void horizon_carry(const struct horizon *horizon, const struct limits *limits, double share,
                   struct waves *waves);

/* `waves` are those at the horizon's start. */
struct improvement horizon_improve(struct horizon *horizon, const struct limits *limits,
                                   const struct waves *waves, const struct objective *objective);
