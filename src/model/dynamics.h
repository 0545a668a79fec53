/* Rigid-body dynamics of the links and their load. The servos' rotors are in model/servo.h. */
#pragma once

#include "model/joint_matrix.h"
#include "model/robot.h"

/* The torque on each joint, N m, that gives this motion under gravity. */
void robot_torques(const struct robot *robot, const struct robot_frames *frames,
                   const struct joint_state *joints, double torque[MAX_JOINTS]);

/* The mass matrix, kg m^2. */
void robot_inertia(const struct robot *robot, const struct robot_frames *frames,
                   struct joint_matrix *mass);

/* Of the stall torque. Past it, a servo that is 15 % weak cannot lift a slightly heavy cup. */
#define HOLDING_SHARE 0.8

/* How far a force on the cup lifts it against the servos' stiffness, m/N. */
double robot_give(const struct robot *robot, const double angle[MAX_JOINTS]);

/* The most that vessel and liquid may weigh in this pose, kg; 0 if the bare arm is too heavy. */
double robot_capacity(const struct robot *robot, const double angle[MAX_JOINTS]);

/* Two bodies fixed together; both in the same frame. */
struct body body_join(struct body a, struct body b);

/* A body given in `frame`, told in that frame's parent. */
struct body body_moved(struct pose frame, struct body body);
