/* The one check that every planned step must pass: the full models, on a fine grid. */
#pragma once

#include "plan/task.h"

#define RESIDUAL_WINDOW 1.0 /* s */
#define TORQUE_SHARE 0.9    /* of a servo's curve that a plan may use; feedback needs the rest */

/*
 * Fills in the usage and the liquid of a piece from its track. True if it holds what the task
 * demands: every limit, or with a given duration all but the liquid's.
 *
 * A servo's use is (|servo_effort()| / stall_torque + |speed| / free_speed) / TORQUE_SHARE, on a
 * rig that is not exact. The table is cleared by lowest_point(). A start that is outside the range,
 * the workspace or the clearance is allowed, and the motion may be no further outside than it.
 */
bool check_piece(const struct task *task, struct piece *piece);

/* The most used of the limits before `end`, which is LIMIT_WAVE or LIMITS. */
enum limit usage_worst(const struct usage *usage, enum limit end);

const char *limit_name(enum limit limit);

/* The height of the lowest of the cup's bottom rim, the tool, and joints 3 to 5, m. */
double lowest_point(const struct rig *rig, const struct cup *cup, const struct arm_frames *frames);
