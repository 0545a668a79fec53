/* Inverse kinematics: a point on the cup's axis and that axis fix all five joints. */
#pragma once

#include "model/robot.h"

enum reach {
    REACH_OK,
    REACH_OUT_OF_RANGE, /* solved, but a joint is past its limit: see robot_outside_range() */
    REACH_TOO_FAR,      /* no solution on this branch; the angles are left as they were */
};

/*
 * Moves `angle` to the solution on its own branch (the same bend of the elbow) that puts the point
 * `depth` below the surface at `position`, with the cup's axis on `axis`. The target may be far
 * from where `angle` starts, such as the rig's ready pose.
 */
enum reach robot_solve(const struct robot *robot, struct vec3 position, struct vec3 axis,
                       double depth, double angle[MAX_JOINTS]);

/*
 * The same for a moving target, with exact speeds and accelerations. `joints` comes in as the
 * state `dt` seconds ago, from which the search starts. It is fast enough for the tick.
 */
enum reach robot_follow(const struct robot *robot, const struct cup_motion *target, double depth,
                        double dt, struct joint_state *joints, struct robot_frames *frames);
