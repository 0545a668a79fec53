/* Stopping as a manoeuvre: from any motion to rest, upright, without throwing the liquid out. */
#pragma once

#include "plan/brake_path.h"
#include "plan/carrier.h"

/* Plain data. */
struct brake {
    bool on_path; /* else each joint just stops */
    bool level_after;
    double time; /* along the path, s */
    struct brake_path path;
    struct joint_state target; /* on the path */
    struct joint_state joints; /* the same, held to the joints' limits */
};

/* Tries a fixed number of paths, so its work is bounded. It allocates nothing. */
void brake_begin(struct brake *brake, const struct carrier *carrier,
                 const struct joint_state *from);

/* Updates `brake->joints`. False once they are at rest. */
bool brake_advance(struct brake *brake, const struct carrier *carrier, double dt);
