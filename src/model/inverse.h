/*
 * Inverse kinematics. A point on the cup's axis and that axis take five joints, and a yaw a sixth.
 * Any joints beyond those are spare: they move as little as they can, and least near their limits.
 */
#pragma once

#include <stdbool.h>

#include "model/robot.h"

enum reach {
    REACH_OK,
    REACH_OUT_OF_RANGE, /* solved, but a joint is past its limit: see robot_outside_range() */
    REACH_TOO_FAR,      /* no solution on this branch; the angles are left as they were */
};

/* The cup's turn about its own axis, as cup_yaw() measures it. */
struct yaw_motion {
    double angle, rate, accel; /* rad, rad/s, rad/s^2 */
};

/*
 * Moves `angle` to the nearest solution on its own branch (the same bend of the elbow) that puts
 * the point `depth` below the surface at `position`, with the cup's axis on `axis`. The target may
 * be far from where `angle` starts, such as the rig's ready pose. The yaw is free if `yaw` is NULL,
 * or if the robot has only five joints.
 */
enum reach robot_solve_yaw(const struct robot *robot, struct vec3 position, struct vec3 axis,
                           const double *yaw, double depth, double angle[MAX_JOINTS]);

/*
 * The same for a moving target, with exact speeds and accelerations. `joints` comes in as the
 * state `dt` seconds ago, from which the search starts. Where spare joints end up depends on the
 * way taken, but not on its timing; they rest whenever the cup does. It is fast enough for the
 * tick.
 */
enum reach robot_follow(const struct robot *robot, const struct cup_motion *target,
                        const struct yaw_motion *yaw, double depth, double dt,
                        struct joint_state *joints, struct robot_frames *frames);

static inline enum reach robot_solve(const struct robot *robot, struct vec3 position,
                                     struct vec3 axis, double depth, double angle[MAX_JOINTS])
{
    return robot_solve_yaw(robot, position, axis, NULL, depth, angle);
}

/* Whether some small motion of the cup needs a large one of the joints. */
bool robot_near_singularity(const struct robot *robot, const double angle[MAX_JOINTS],
                            bool yaw_held);
