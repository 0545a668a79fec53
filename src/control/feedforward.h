/* The servos' model run backwards: the goals that make soft joints follow a reference. */
#pragma once

#include <stdbool.h>

#include "model/rig.h"

enum { FEEDFORWARD_HISTORY = 96 }; /* ticks */

/* One tick's reference, with what follows from it. */
struct reference_point {
    struct joint_state joints;
    double load[JOINTS]; /* torque on each shaft, N m */
    double lead[JOINTS]; /* of the motor over the shaft, by play and bent teeth, rad */
    struct vec3 position, axis;
};

/*
 * A motor must cross its gear's play before the load reverses. So the reference is held back by
 * `preview` ticks, and the crossing takes twice that, centred on the reversal.
 */
struct feedforward {
    bool enabled;
    double period;              /* s */
    int preview;                /* ticks */
    double delay;               /* the servos' mean, s */
    double lag;                 /* of the arm behind the newest reference, ticks */
    double cross_speed[JOINTS]; /* of each motor through its play, rad/s */
    double side[JOINTS];        /* where each motor should lie within its play, rad */
    int length, newest;
    struct reference_point history[FEEDFORWARD_HISTORY];
};

/* Starts from rest at `angle`. `crossing` is the time to cross the play, s; 0 leaves it be. */
void feedforward_start(struct feedforward *feedforward, const struct rig *rig, bool enabled,
                       double crossing, const double angle[JOINTS]);

/* Takes this tick's reference, placed as in `frames`. */
void feedforward_push(struct feedforward *feedforward, const struct rig *rig,
                      const struct joint_state *joints, const struct arm_frames *frames);

/* The reference `ticks` ago, up to a tick past `lag`. */
const struct reference_point *feedforward_past(const struct feedforward *feedforward, int ticks);

/* What to add to the reference of `preview` ticks ago, rad. Call it once a push. */
void feedforward_offsets(struct feedforward *feedforward, const struct rig *rig,
                         double offset[JOINTS]);
