/* A path and its timing, turned into a trajectory by inverse kinematics. */
#pragma once

#include "plan/generator.h"
#include "plan/strategies/timing.h"

enum carriage {
    CARRY_PLAIN,   /* upright along the cup's path, or as a joint path has it */
    CARRY_ALIGNED, /* with the cup's axis on the specific force, where the main mode feels that */
};

/* Each is false if the motion leaves the arm's reach. */
bool carry(const struct task *task, const struct timing *timing, enum carriage carriage,
           struct trajectory *trajectory);

/* Moves `joints` on by `dt`, to this motion of the point `depth` below the surface. */
bool carry_follow(const struct task *task, const struct cup_motion *cup, double depth,
                  const double progress[PATH_ORDERS], double dt, struct joint_state *joints);

/* Adds the last knot: at rest, upright, on the path's end. */
bool carry_arrive(const struct task *task, double time, struct trajectory *trajectory);
