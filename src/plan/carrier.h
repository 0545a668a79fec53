/* The arm and what it holds, as motion that is worked out inside the tick needs them. */
#pragma once

#include "model/rig.h"

struct carrier {
    const struct rig *rig;
    const struct payload *payload;
    bool loaded;
    /* The main wave along the base frame's x and y, now and a quarter of its period on, m. */
    struct vec3 wave, wave_ahead;
};

/* Takes the main wave from a liquid, as it will be `ahead` seconds on if it is left alone. */
void carrier_take_wave(struct carrier *carrier, const struct payload_waves *waves, struct mat3 axes,
                       double ahead);

static inline bool joints_are_at_rest(const struct joint_state *joints)
{
    for (int j = 0; j < JOINTS; j++)
        if (joints->speed[j] != 0 || joints->accel[j] != 0)
            return false;
    return true;
}

/* Where the main wave feels force, below the still surface, m. */
static inline double carrier_depth(const struct carrier *carrier)
{
    return payload_main_mode(carrier->payload).depth;
}

/* The motion of that point. */
struct cup_motion carrier_bob(const struct carrier *carrier, const struct joint_state *joints,
                              struct robot_frames *frames);

/* How far the cup is outside the workspace's box, m; negative inside it. */
double carrier_outside(const struct carrier *carrier, const struct robot_frames *frames);

/* How high the arm and cup are above the table, m. */
double carrier_headroom(const struct carrier *carrier, const struct robot_frames *frames);

/* How far outside the box, or inside the clearance over the table, whichever is more, m. */
double carrier_trespass(const struct carrier *carrier, const struct robot_frames *frames);
