/* A path and its timing, turned into a track by inverse kinematics. */
#pragma once

#include "plan/task.h"
#include "plan/timing.h"

/* Each is false if the motion leaves the arm's reach. */
bool carry_upright(const struct task *task, const struct timing *timing, struct trajectory *track);

/* With the cup's axis on the specific force, at the depth where the first mode feels it. */
bool carry_aligned(const struct task *task, const struct timing *timing, struct trajectory *track);

/* Straight in joint space, from the task's `from` to its `to`. */
bool carry_joints(const struct task *task, const struct timing *timing, struct trajectory *track);
