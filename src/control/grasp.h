/* What the tick does at a plan's actions: it works the jaws, and finds the table. */
#pragma once

#include "control/guards/guards.h"
#include "plan/plan.h"

struct control;

enum grasp_stage {
    GRASP_IDLE,
    GRASP_AIMING,
    GRASP_LOWERING,
    GRASP_TURNING,   /* the cup has met the table, and the plan is stopping */
    GRASP_EASING,    /* back up by what the arm gave */
    GRASP_UNLOADING, /* the table takes the weight */
    GRASP_OPENING,
    GRASP_CLOSING,
};

/* All zero leaves the plan alone. */
struct grasping {
    enum grasp_stage stage;
    enum action action; /* of the segment that is playing */
    size_t entered;     /* how many segments have begun */
    double paused;      /* the plan plays at 1 less this of its pace */
    double unborne;     /* the share of a gripped payload's weight that the model leaves out */
    double least_lag;   /* of the cup's height above the reference's, on the way down, m */
    double lowest;      /* that the cup has been on that way, m */
    double since;       /* when the stage began, s */
};

/* Call once a tick, after the estimate. A missed grip or table is put in `breach`. */
void grasp_tick(struct control *control, enum grip grip, double dt, struct breach *breach);

/* Takes up a load that the plan's own order to the jaws has changed. */
void grasp_load(struct control *control, bool loaded);

/* Scales the rates of the plan's joints to its present pace. */
void grasp_pace(const struct grasping *grasping, struct joint_state *joints);
