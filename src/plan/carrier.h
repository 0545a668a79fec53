/* The arm and what it holds, as motion that is worked out inside the tick needs them. */
#pragma once

#include "model/liquid.h"
#include "model/rig.h"

struct carrier {
    const struct rig *rig;
    const struct cup *cup;
    const struct liquid_model *liquid;
    bool loaded;
    double wave; /* a bound on the one that is in the cup already, m */
};

/* Where the main wave feels force, below the still surface, m. */
static inline double carrier_depth(const struct carrier *carrier)
{
    return carrier->liquid->depth[0];
}

/* The motion of that point. */
struct cup_motion carrier_bob(const struct carrier *carrier, const struct joint_state *joints,
                              struct arm_frames *frames);

/* How far the cup is outside the workspace's box, m; 0 inside it. */
double carrier_outside(const struct carrier *carrier, const struct arm_frames *frames);

/* How high the arm and cup are above the table, m. */
double carrier_headroom(const struct carrier *carrier, const struct arm_frames *frames);

/* How far outside the box, or inside the clearance over the table, whichever is more, m. */
double carrier_trespass(const struct carrier *carrier, const struct arm_frames *frames);
