/* How much an arm can hold still. */
#pragma once

#include "model/robot.h"

/* Of the stall torque. Past it, a servo that is 15 % weak cannot lift a slightly heavy cup. */
#define HOLDING_SHARE 0.8

/* How far a force on the cup lifts it against the servos' stiffness, m/N. */
double robot_give(const struct robot *robot, const double angle[MAX_JOINTS]);

/* The most that vessel and liquid may weigh in this pose, kg; 0 if the bare arm is too heavy. */
double robot_capacity(const struct robot *robot, const double angle[MAX_JOINTS]);
