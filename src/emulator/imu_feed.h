/* The simulated IMU's samples, thinned or repeated to the rate that an emulated device is set to.
 */
#pragma once

#include "emulator/emulation.h"

/* Starts as all zero. */
struct imu_feed {
    double owed;      /* samples */
    double last_time; /* s */
};

typedef void imu_taker(void *context, const struct imu_sample *sample);

/* Hands over this step's samples at `rate`, which may be 0. Gives the time of the next. */
double imu_feed_step(struct imu_feed *feed, const struct world *world, double rate, imu_taker *take,
                     void *context);
