/* Whether a calibration can be believed, and the likely cause where it cannot. */
#pragma once

#include "study/calibration/calibration.h"

#define LONGEST_DELAY 0.1 /* that can be found, s */

#define POOR(error, ...) FAIL(error, STATUS_FAIL, "The calibration is refused: " __VA_ARGS__)

struct misfit {
    double gyro, accel;       /* RMS of each miss's length */
    double turning;           /* RMS of the rate that the gyro read */
    double speed[MAX_JOINTS]; /* RMS of each joint's */
};

/* Before the fit: did the joints and the IMU move? */
bool calibration_check_motion(const struct rig *rig, const struct misfit *misfit,
                              struct error *error);

bool calibration_check_fit(const struct calibration *found, const struct rig *rig,
                           const struct misfit *misfit, bool settled, struct error *error);
