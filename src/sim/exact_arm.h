/* The arm of an exact rig: each joint reaches its goal one tick after it is sent, smoothly. */
#pragma once

#include "model/rig.h"

struct exact_arm {
    struct joint_state from, to; /* the last two goals */
    double sent;                 /* when the later one was, s */
    double period;               /* s */
    unsigned jammed;             /* mask */
    double angle[MAX_JOINTS];    /* now, rad */
    double before[MAX_JOINTS];   /* one slice ago, rad */
};

void exact_arm_init(struct exact_arm *arm, int joint_count, const double angle[MAX_JOINTS],
                    double period);
void exact_arm_send(struct exact_arm *arm, double time, const struct joint_state *goal);

/* Moves through the slice that ends at `time`, and gives the cup's motion at the slice's start. */
struct body_motion exact_arm_advance(struct exact_arm *arm, const struct robot *chain, double time,
                                     double length);
