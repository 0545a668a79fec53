/* The IMU's mounting and the joints' trims, from what both sensed during a gentle routine. */
#pragma once

#include "math/smoothing.h"
#include "settings/settings.h"

/* Makes the routine the settings' profile. It starts and ends in the ready pose. */
void calibration_routine(struct settings *settings);

/* Starts as all zero. */
struct calibration_data {
    struct smooth_series joints[MAX_JOINTS], imu;
};

/* Takes one tick's readings. Those past the first two minutes are left out. */
void calibration_add(struct calibration_data *data, const struct sensors *sensors);
void calibration_free(struct calibration_data *data);

#define LONGEST_DELAY 0.1 /* of the IMU, that can be found, s */

/* All are RMS. */
struct misfit {
    double gyro, accel;       /* of what the fit leaves, rad/s and m/s^2 */
    double turning;           /* of the rate that the gyro read, rad/s */
    double speed[MAX_JOINTS]; /* rad/s */
};

/* Each spread is one standard deviation, from the noise alone. */
struct calibration {
    struct imu_mount imu;
    int joint_count;
    double trim[MAX_JOINTS];        /* to add to the present trims, rad */
    double trim_spread[MAX_JOINTS]; /* NaN for one that was not observed, and is left at 0 */
    double turned;                  /* the rotation's distance from the rig's, rad */
    double rotation_spread;         /* rad */
    double offset_spread;           /* m; NaN if it was not observed, and is left as it was */
    double delay_spread;            /* s */
    double gyro_scale, accel_scale, base_tilt; /* found on the way, but no key holds them */
    struct misfit misfit;
};

/* `rig` holds `cup`. Refuses a poor fit, with its likely cause. */
bool calibration_fit(const struct calibration_data *data, const struct rig *rig,
                     const struct payload *payload, struct calibration *result,
                     struct error *error);

/* Whether it can be believed: before the fit, which fills in only the misfit, and after. */
bool calibration_check_motion(const struct calibration *found, const struct rig *rig,
                              struct error *error);
bool calibration_check_fit(const struct calibration *found, const struct rig *rig, bool settled,
                           struct error *error);
#define POOR(error, ...) FAIL(error, STATUS_FAIL, "The calibration is refused: " __VA_ARGS__)

/*
 * The last joint's zero cannot be told from the IMU's mounting, so it takes someone to hold the cup
 * upright. Gives what to add to that joint's trim, and the lean that it cannot remove, rad.
 */
bool calibration_upright(const struct rig *rig, const double angle[MAX_JOINTS], double *trim,
                         double *lean, struct error *error);
