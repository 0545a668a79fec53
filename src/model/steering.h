/*
 * Steers a pendulum's pivot, by feedback on its position and on the swing, so that the bob reaches
 * an aim without swinging. The gains depend only on the time left, so it needs no future.
 */
#pragma once

#include "model/pendulum.h"

enum { AIM_ORDERS = 5 };

/* Where the bob should be, and the first four derivatives of that: all zero for a fixed point. */
struct aim {
    struct vec3 d[AIM_ORDERS];
    /*
     * The time left to reach it, s: at least STEERING_LEAST_STEPS steps. Counted down, the bob is
     * at rest on the aim when it ends. Held fixed, the bob settles in about twice this time.
     */
    double horizon;
};

enum { STEERING_LEAST_STEPS = 6 };

/* Only doubles. Feedback sets the rates of `push` and `lift`, so the cup's motion is smooth. */
struct steering {
    struct pendulum pendulum;
    struct vec3 push; /* the pivot's sideways acceleration, m/s^2; z is unused */
    double lift[3];   /* the bob's upward acceleration, and its first two derivatives */
};

/* One step of up to 20 ms, with the aims at its start and end. */
void steering_step(struct steering *steering, const struct aim *aim, const struct aim *next_aim,
                   double dt);

struct cup_motion steering_bob(const struct steering *steering);
