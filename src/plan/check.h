/* The one check that every planned step must pass: the full models, on a fine grid. */
#pragma once

#include "plan/task.h"

/*
 * Fills in the usage and the liquid of a piece from its track. True if it holds what the task
 * demands: every limit, or with a given duration all but the liquid's.
 *
 * A servo's use is (|servo_effort()| / stall_torque + |speed| / free_speed) / TORQUE_SHARE, on a
 * rig that is not exact. The table is cleared by lowest_point(). An end that is outside the range,
 * the workspace or the clearance is allowed, and the motion may be no further outside than it.
 */
bool check_piece(const struct task *task, struct piece *piece);

/* The same several times faster, and good to a few per cent: for a search, never for a verdict. */
bool check_roughly(const struct task *task, struct piece *piece);

/* Only speed, acceleration and jerk, from the knots: a bound from below that costs next to nothing.
 */
bool check_knots(const struct task *task, struct piece *piece);

/* Adds to `usage` what standing still at these angles uses of the arm's limits. */
void check_pose(const struct task *task, const double angle[MAX_JOINTS], struct usage *usage);
