/*
 * A slosh-free way to rest for the cup. Its lean is a cubic spline, and it accelerates as a
 * pendulum's bob would at that lean, so the liquid feels no sideways force while the speed goes.
 */
#pragma once

#include "model/motion.h"

enum { BRAKE_SPANS = 16, BRAKE_ORDERS = 3 /* speed, acceleration and jerk */ };

/* The bob at the start of a span, over which both accelerations change steadily. */
struct brake_node {
    struct vec3 position, velocity, accel;
    struct vec3 lean, lean_rate, lean_accel; /* the cup's axis, scaled so that its z is 1 */
};

/* Plain data. */
struct brake_path {
    double duration; /* s */
    struct brake_node nodes[BRAKE_SPANS + 1];
};

struct brake_shape {
    double duration;  /* s */
    double period;    /* of the main wave, s */
    struct vec3 side; /* sideways force that the liquid may be given, to stop sooner, m/s^2 */
    int lift_spans;   /* in which upward or downward speed is lost; at least 3 */
    /* The lean's derivatives have the least sum of squares under these weights. */
    double weight[BRAKE_ORDERS][BRAKE_SPANS];
};

/* `from` must have its axis well above the horizon. */
void brake_path_init(struct brake_path *path, const struct cup_motion *from,
                     const struct brake_shape *shape);

/* At any time from 0; at rest and upright after the end. */
struct cup_motion brake_path_at(const struct brake_path *path, double time);
