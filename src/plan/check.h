/* The one check that every planned motion must pass: each constraint, on a fine grid. */
#pragma once

#include "plan/generator.h"

/* Fills in a segment's usage and waves from its trajectory. True if it holds task_limits(). */
bool check_segment(const struct task *task, struct segment *segment);

/* For a search, never for a verdict: the same in longer steps; and with the fast liquid alone. */
bool check_closely(const struct task *task, struct segment *segment);
bool check_roughly(const struct task *task, struct segment *segment);

/* Only speed, acceleration and jerk, at the knots. It costs next to nothing. */
bool check_rates(const struct task *task, struct segment *segment);

/* What standing still at these angles uses of the arm's limits, with no relief. */
struct usage check_pose(const struct task *task, const double angle[MAX_JOINTS]);

/* What the liquid feels while the arm stands there. */
struct slosh_drive check_still_drive(const struct task *task, const double angle[MAX_JOINTS]);

/* The step that the check takes, s. */
double check_step(const struct task *task);
