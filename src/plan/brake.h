/* Stopping as a manoeuvre: from any motion to rest, upright, without throwing the liquid out. */
#pragma once

#include "plan/brake_curve.h"
#include "plan/carrier.h"

/* Plain data. */
struct brake {
    bool on_curve; /* else each joint just stops */
    double time;   /* along the curve, s */
    struct brake_curve curve;
    struct joint_state target; /* on the curve */
    struct joint_state joints; /* the same, held to the joints' limits */
};

/* Takes a fixed number of steps at most, so its work is bounded. It allocates nothing. */
void brake_begin(struct brake *brake, const struct carrier *carrier,
                 const struct joint_state *from);

/* Updates `brake->joints`. False once they are at rest. */
bool brake_advance(struct brake *brake, const struct carrier *carrier, double dt);
