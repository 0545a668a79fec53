/*
 * The IMU's attitude. The gyro carries it, and the accelerometer is integrated to a velocity: a
 * tilt error makes that velocity run away from the true one, which is what corrects the tilt. The
 * joints tell the true one. Without them it is taken as zero, which is right on average.
 *
 * Gravity is never read straight from the accelerometer while moving: in a slosh-free move it
 * points along the cup's axis however far that is tilted.
 */
#pragma once

#include "control/sensors.h"

struct attitude {
    bool started;
    double time;           /* of the last sample, s */
    struct mat3 rotation;  /* of the IMU's axes in the base frame */
    struct vec3 rate;      /* in the IMU's axes, less the bias, rad/s */
    struct vec3 gyro_bias; /* rad/s */
    struct vec3 velocity;  /* level part only, m/s */
    struct vec3 travel;    /* by that velocity since the last correction, m */
    double elapsed;        /* since the last correction, s */
    struct vec3 nudge;     /* a correction still to be made, about the base's axes, rad */

    struct vec3 mean_force; /* lately, in the IMU's axes, m/s^2 */
    double quiet;           /* how long the IMU has felt at rest, s */
    double rested;          /* time at rest that has gone into the bias, s */
    int averaged;           /* samples that gave the first tilt; 0 once that is over */
};

/* What the joints say about whether the arm moves. */
enum stillness { STILLNESS_UNKNOWN, STILLNESS_STILL, STILLNESS_MOVING };

/*
 * Starts at `rotation`, keeping the bias learned so far. With `from_rest`, that gives only the
 * heading, and the tilt is the accelerometer's mean for as long as the rest lasts.
 */
void attitude_start(struct attitude *attitude, struct mat3 rotation,
                    const struct imu_sample *sample, bool from_rest);

/* Takes a sample less its known biases. A gyro that reads all 0 has zeroed itself. */
void attitude_advance(struct attitude *attitude, const struct imu_sample *sample,
                      enum stillness stillness);

/* Corrects it by how far the joints moved the IMU since the last correction, and their attitude. */
void attitude_correct(struct attitude *attitude, struct vec3 travel, const struct mat3 *rotation);

/* Corrects it with no help from the joints. */
void attitude_correct_alone(struct attitude *attitude);
