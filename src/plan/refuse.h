/* Why a step cannot be planned, and what to do. Each sets the planner's error, and is false. */
#pragma once

#include "model/inverse.h"
#include "plan/planner.h"

/* `usage` is that of the try that failed; `shortest` is what the joints can manage, s, or 0. */
bool refuse_motion(struct planner *planner, const struct motion *motion, const struct usage *usage,
                   double shortest);

/* The same for an excitation of this amplitude, in the unit of its channel. */
bool refuse_excitation(struct planner *planner, const struct step *step);

/*
 * True, with no error, if the arm can stand at `angle`, which inverse kinematics gave with `reach`.
 * `role` begins the message, as in "its target".
 */
bool accept_pose(struct planner *planner, const char *role, struct vec3 point, enum reach reach,
                 const double angle[MAX_JOINTS]);

bool refuse_if_cancelled(struct planner *planner);
