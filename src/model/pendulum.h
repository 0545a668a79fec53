/* The spherical pendulum: a cup that hangs from a moving pivot feels no sideways force. */
#pragma once

#include "model/motion.h"

struct pendulum {
    double rod;            /* m */
    double gravity;        /* m/s^2 */
    struct vec3 pivot;     /* m */
    struct vec3 velocity;  /* of the pivot, m/s */
    struct vec3 axis;      /* unit vector from the bob to the pivot */
    struct vec3 axis_rate; /* 1/s */
};

/* At rest under GRAVITY, with its bob here. */
struct pendulum pendulum_hanging(double rod, struct vec3 bob);

/* The rod's pull per unit mass of the bob, m/s^2, while the pivot has this acceleration. */
double pendulum_tension(const struct pendulum *pendulum, struct vec3 pivot_accel);

/* The equation of motion: the axis's second derivative, 1/s^2. */
struct vec3 pendulum_swing(const struct pendulum *pendulum, struct vec3 pivot_accel);

/* The motion of the bob, and of the cup that it stands for. */
struct cup_motion pendulum_bob(const struct pendulum *pendulum, struct vec3 pivot_accel);

/* Removes what an integrator's error adds to the axis's length, and to its rate along itself. */
void pendulum_tidy(struct pendulum *pendulum);
