/* A path and its timing, turned into a trajectory by inverse kinematics. */
#pragma once

#include "plan/generator.h"
#include "plan/strategies/timing.h"

/* Each is false if the motion leaves the arm's reach. */
bool carry_upright(const struct task *task, const struct timing *timing,
                   struct trajectory *trajectory);

/* With the cup's axis on the specific force, at the depth where the main mode feels it. */
bool carry_aligned(const struct task *task, const struct timing *timing,
                   struct trajectory *trajectory);

/* Along the task's joint path. */
bool carry_joints(const struct task *task, const struct timing *timing,
                  struct trajectory *trajectory);

/* Moves `joints` on by `dt`, to this motion of the point `depth` below the surface. */
bool carry_follow(const struct task *task, const struct cup_motion *cup, double depth,
                  const double progress[PATH_ORDERS], double dt, struct joint_state *joints);

/* Adds the last knot: at rest, upright, on the path's end. */
bool carry_arrive(const struct task *task, double time, struct trajectory *trajectory);
