/* The public views of a rig and of a tick's record. */
#pragma once

#include "api/spillrig.h"
#include "log/record.h"

spillrig_rig public_rig(const struct rig *rig);
void public_joints(spillrig_joints *view, const struct joint_state *joints);

/* Updates `view`, which keeps the IMU's last sample when the record brings none. */
void public_tick(spillrig_tick *view, const struct record *record, const double *builtin);
