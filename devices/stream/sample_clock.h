/*
 * Moves samples from a device's clock to ours. USB delivers them late and in bursts, so their
 * spacing is kept as the device has it, and only the promptest arrivals set the offset.
 */
#pragma once

#include "control/sensors.h"

/* Starts as all zero but for `drift`. */
struct sample_clock {
    double drift; /* the share by which the device's clock may run slow */
    bool running;
    double offset;      /* our time less the device's, s */
    double device_time; /* of the last sample, s */
    int laggards;       /* arrivals in a row that were all well behind */
    double least_lag;   /* of those, s */
    double given;       /* to the last sample, s */
};

/* For all the samples that were waiting, of which the last cannot be from later than `latest`. */
void sample_clock_stamp(struct sample_clock *clock, struct imu_sample *samples, int count,
                        double latest);
