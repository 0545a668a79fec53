/* The last word on a brake: whatever its path asks, the joints keep their range and limits. */
#pragma once

#include "model/rig.h"

#define LIMITED_STEP 0.005 /* the longest dt, s */

/*
 * Steps after a target that goes from `before` to `after`. It is copied exactly while it keeps the
 * limits, and caught up with where it does not. True if the joints are on it.
 */
bool limited_follow(const struct rig *rig, const struct joint_state *before,
                    const struct joint_state *after, double dt, struct joint_state *joints);

/* Steps each joint towards rest, wherever that may be. True once all are there. */
bool limited_stop(const struct rig *rig, double dt, struct joint_state *joints);
