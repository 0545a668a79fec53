/* Bumpless transfer from an outside controller's goals back to the built-in controller's. */
#pragma once

#include <stdbool.h>

#include "model/robot.h"

/* Starts as all zeros. */
struct handover {
    double offset[MAX_JOINTS]; /* of the last outside goals from the built-in ones, rad */
    double left;               /* share of the time in which that fades */
    double own[MAX_JOINTS];    /* the built-in goals of this tick, rad */
};

/* Each tick: adds to the built-in goals what is left of the offset. */
void handover_fade(struct handover *handover, const struct robot *robot, double dt,
                   double goals[MAX_JOINTS]);

/* Takes outside goals for this tick. Gives -1, or the joint whose goal is refused. */
int handover_take(struct handover *handover, const struct robot *robot, double dt,
                  const double outside[MAX_JOINTS]);
