/* Rigid-body dynamics of the links and their load. The servos' rotors are in model/servo.h. */
#pragma once

#include "model/arm.h"
#include "model/joint_matrix.h"

/* The torque on each joint, N m, that gives this motion under gravity. */
void arm_torques(const struct arm *arm, const struct arm_frames *frames,
                 const struct joint_state *joints, double torque[JOINTS]);

/* The mass matrix, kg m^2. */
void arm_inertia(const struct arm *arm, const struct arm_frames *frames, struct joint_matrix *mass);

/* Two bodies fixed together; both in the same frame. */
struct body body_join(struct body a, struct body b);

/* A body given in `frame`, told in that frame's parent. */
struct body body_moved(struct pose frame, struct body body);
