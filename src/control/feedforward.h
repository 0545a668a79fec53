/* The servos' model run backwards: the goals that make soft joints follow a reference. */
#pragma once

#include <stdbool.h>

#include "model/rig.h"

enum { FEEDFORWARD_HISTORY = 96 }; /* ticks */

enum { CROSSING_STAGES = 4 };

/* One tick's reference, with what follows from it. */
struct reference_point {
    struct joint_state joints;
    double load[MAX_JOINTS]; /* torque on each shaft, N m */
    struct vec3 position, axis;
};

/* A motor's way across its gear's play: brisk at first, and slow where the teeth meet. */
struct gear_crossing {
    double load;                   /* smoothed, N m */
    double side;                   /* where it is bound, rad */
    double stage[CROSSING_STAGES]; /* lags in a row; the last is its place in the play, rad */
    double speed;                  /* rad/s */
};

/* A motor must set off before its load reverses, so the reference is held back by `preview`. */
struct feedforward {
    bool enabled;
    double period; /* s */
    int preview;   /* ticks */
    int bending;   /* ticks each way over which the teeth's bending is smoothed */
    /* Of what is left, the shares that the load and a stage of a crossing make up in a tick: */
    double load_share, stage_share;
    double delay; /* the servos' mean, s */
    double lag;   /* of the arm behind the newest reference, ticks */
    struct gear_crossing crossings[MAX_JOINTS];
    int length, newest;
    struct reference_point history[FEEDFORWARD_HISTORY];
};

/* Starts from rest at `angle`. `crossing` is the time to cross the play, s; 0 leaves it be. */
void feedforward_start(struct feedforward *feedforward, const struct rig *rig, bool enabled,
                       double crossing, const double angle[MAX_JOINTS]);

/* Takes this tick's reference, placed as in `frames`. */
void feedforward_push(struct feedforward *feedforward, const struct rig *rig,
                      const struct joint_state *joints, const struct robot_frames *frames);

/* The reference `ticks` ago, up to a tick past `lag`. */
const struct reference_point *feedforward_past(const struct feedforward *feedforward, int ticks);

/* What to add to the reference of `preview` ticks ago, rad. Call it once a push. */
void feedforward_offsets(struct feedforward *feedforward, const struct rig *rig,
                         double offset[MAX_JOINTS]);
