/* The last stage before the servos: no goal that is not a number, and bumpless transfer. */
#pragma once

#include <stdbool.h>

#include "model/robot.h"

/* Starts as all zeros. */
struct handover {
    double offset[MAX_JOINTS]; /* of the last outside goals from the built-in ones, rad */
    double paced[MAX_JOINTS];  /* that offset, had it kept to the speed limit, rad */
    double left;               /* share of the time in which that fades */
    double own[MAX_JOINTS];    /* the built-in goals of this tick, rad */
    double lead[MAX_JOINTS];   /* of the last sound ones over their reference, rad */
};

/* Replaces a goal that is not finite by the reference and its last lead. Gives its joint or -1. */
int handover_mend(struct handover *handover, const struct robot *robot,
                  const struct joint_state *reference, struct joint_state *goals);

/* Each tick: adds to the built-in goals what is left of the offset. */
void handover_fade(struct handover *handover, const struct robot *robot, double dt,
                   double goals[MAX_JOINTS]);

/* Moves each outside goal to the nearest that this tick accepts. A NaN stays. */
void handover_clip(const struct handover *handover, const struct robot *robot, double *outside);

/* Takes outside goals for this tick. Gives -1, or the joint whose goal is refused. */
int handover_take(struct handover *handover, const struct robot *robot, double dt,
                  const double outside[MAX_JOINTS]);
