/* The simulated IMU: a low-pass filter, a sample clock of its own, bias and noise. */
#pragma once

#include "math/random.h"
#include "sim/sim.h"

struct sim_imu {
    const struct imu_mount *mount;
    struct pose pose; /* in the cup's frame */
    double gyro_noise, accel_noise;
    struct random noise;
    double keep;                /* share of the filter's output that one slice leaves */
    double staleness;           /* of its input beyond the mount's delay, s */
    struct imu_sample filtered; /* at the end of the last slice */
    long taken;                 /* samples since the start */
    int count;                  /* of those not yet read */
    struct imu_sample waiting[IMU_SAMPLES_MAX];
};

/* It is fed once a `slice`, with the motion of `lag` earlier; both in s. The pose is set apart. */
void sim_imu_init(struct sim_imu *imu, const struct imu_mount *mount, const struct sim_start *start,
                  double slice, double lag);

void sim_imu_feel(struct sim_imu *imu, const struct body_motion *cup, double time);

/* Hands over the waiting samples, with `epoch` added to their times. */
void sim_imu_read(struct sim_imu *imu, double epoch, struct sensors *sensors);
