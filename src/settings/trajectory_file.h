/*
 * Joint motion that another planner made: a trajectory_msgs/JointTrajectory as YAML or JSON, alone
 * or inside a goal or one of MoveIt's messages; or CSV with the columns t and q1 to qN.
 */
#pragma once

#include "plan/profile.h"
#include "settings/chain.h"

/* So that a trial's log can hold them. */
enum { WAYPOINT_ROWS_MAX = 50000, WAYPOINT_POINTS_MAX = 20000 };

/* Replaces the step's waypoints by those of its file, in the order of the chain's joints. */
bool trajectory_file_load(struct step *step, const struct chain *chain, struct error *error);
