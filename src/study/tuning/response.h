/* How a soft arm answers small, steady sines in its goals. Friction and play are left out. */
#pragma once

#include <complex.h>

#include "model/dynamics.h"
#include "model/rig.h"

/* An arm at one pose, with one load. */
struct linear_arm {
    struct servo servos[MAX_JOINTS];
    struct robot_frames frames;
    struct joint_matrix inertia;
    double period; /* for which each goal is held, s */
};

struct response {
    double complex
        at[MAX_JOINTS][MAX_JOINTS]; /* of the angle of joint [i] to the goal of joint [j] */
};

void linear_arm_init(struct linear_arm *arm, const struct rig *rig, const double angle[MAX_JOINTS]);

/*
 * At `frequency` rad/s. `feedback[j]` times joint j's angle is taken off its goal; it may be NULL.
 * False where the answer is unbounded.
 */
bool linear_arm_response(const struct linear_arm *arm, double frequency,
                         const double complex *feedback, struct response *response);
