/* Angles, speeds and accelerations of the joints, from stepped and unevenly timed readings. */
#pragma once

#include "control/sensors.h"
#include "model/rig.h"

/*
 * A third-order tracker with Butterworth poles. Its angle has no lag. Its acceleration has, so a
 * state that must agree with itself, as the liquid's drive must, is asked for `lag` in the past.
 */
struct joint_filter {
    int joint_count;
    double period;             /* s */
    double alpha, beta, gamma; /* shares of a miss that go to angle, speed and acceleration */
    double lag;                /* s */
    double patience;           /* a joint unread for longer is taken to stand still, s */
    double time[MAX_JOINTS];   /* of each joint's state, s */
    struct joint_state state;
    unsigned seen; /* mask of joints ever read */
    unsigned live; /* mask of joints read within `patience` */
};

/* Sets the gains, and keeps the state. */
void joint_filter_configure(struct joint_filter *filter, const struct rig *rig);

void joint_filter_update(struct joint_filter *filter,
                         const struct joint_reading readings[MAX_JOINTS], double now);

struct joint_state joint_filter_at(const struct joint_filter *filter, double time);
