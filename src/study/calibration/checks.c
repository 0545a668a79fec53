/* Whether a calibration can be believed, and the likely cause where it cannot. */
#include "study/calibration/calibration.h"

static const double TRIM_MAX = 20 * DEGREE;

bool calibration_check_motion(const struct calibration *found, const struct rig *rig,
                              struct error *error)
{
    for (int j = 0; j < rig->robot.joint_count; j++)
        if (found->misfit.speed[j] < 0.02 && (j == 0 || j >= rig->robot.joint_count - 2))
            return POOR(error, "%s hardly moved. It needs a trial in which every joint does.",
                        rig->robot.links[j].name);
    return found->misfit.turning > 0.03 ||
           POOR(error, "the IMU felt no turning while the arm moved. Fix it to the cup, and grip "
                       "the cup.");
}

bool calibration_check_fit(const struct calibration *found, const struct rig *rig, bool settled,
                           struct error *error)
{
    if (found->misfit.gyro > 0.1 * found->misfit.turning)
        return POOR(error,
                    "the joints leave %.0f %% of the gyro's reading unexplained. Check that the "
                    "cup and the IMU are not loose, and each joint's direction and gearing.",
                    100 * found->misfit.gyro / found->misfit.turning);
    /* A reversed last joint fits perfectly, as a wrist that is half a turn round. */
    for (int j = 0; j < rig->robot.joint_count; j++)
        if (fabs(found->trim[j]) > TRIM_MAX)
            return POOR(
                error,
                "it fits only if %s is %.0f deg from where it reads. Check each joint's "
                "zero and direction, above all those of %s and %s.",
                rig->robot.links[j].name, fabs(remainder(found->trim[j], 2 * M_PI)) / DEGREE,
                rig->robot.links[0].name, rig->robot.links[rig->robot.joint_count - 1].name);
    if (fabs(found->gyro_scale - 1) > 0.1)
        return POOR(error,
                    "the gyro reads %.2f times what the joints turn. Check its unit, and "
                    "the joints' gearing.",
                    found->gyro_scale);
    if (found->misfit.accel > 0.3 || fabs(found->accel_scale - 1) > 0.25 ||
        vec3_length(found->imu.accel_bias) > 0.2 * GRAVITY)
        return POOR(error, "the accelerometer does not agree with the gyro and the joints. Check "
                           "its unit, each joint's direction, the links' lengths, and that the "
                           "base is clamped.");
    if (found->base_tilt > 5 * DEGREE)
        return POOR(error, "the base seems to lean by %.1f deg. Level it.",
                    found->base_tilt / DEGREE);
    if (!settled || found->rotation_spread > 0.5 * DEGREE || found->imu.delay >= LONGEST_DELAY)
        return POOR(error, "the readings are too noisy, or too late, to fix the IMU's rotation. "
                           "Check the buses for lost frames, and run \"spillrig setup\".");
    return true;
}
