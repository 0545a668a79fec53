/* Why a step cannot be planned, and what to do. Each sets the planner's error, and is false. */
#pragma once

#include "model/inverse.h"
#include "plan/planner.h"

/* `usage` is that of the try that failed; `shortest` is what the joints can manage, s, or 0. */
bool refuse_motion(struct planner *planner, const struct task *task, const struct usage *usage,
                   double shortest);

/*
 * True, with no error, if the arm can stand at `angle`, which inverse kinematics gave with `reach`.
 * `role` begins the message, as in "its target".
 */
bool accept_pose(const struct task *task, const char *role, struct vec3 point, enum reach reach,
                 const double angle[MAX_JOINTS], struct error *error);

bool refuse_if_cancelled(struct planner *planner);
