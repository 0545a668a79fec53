/* From readings to an estimate of cup and liquid, and from a reference to the servos' goals. */
#pragma once

#include "control/controller.h"

/* Where the arm should be now. */
struct tracking_report {
    double reference_angle[MAX_JOINTS]; /* rad */
    struct vec3 reference_position;     /* m */
    struct vec3 reference_axis;
    double tilt_error;              /* estimated, rad */
    double feedforward[MAX_JOINTS]; /* added to the goals, rad */
};

/* Plain data with no pointers. */
struct tracking {
    struct estimate estimate;
    struct tracking_report report;
    struct estimator estimator;
    int controller; /* row of the table */
    struct controller_state controller_state;
    double read[MAX_JOINTS]; /* the last readings, carried on as the reference moves, rad */
    bool driven;             /* the reference is moving */
    struct feedforward feedforward;
};

/*
 * Takes a cup, load or settings, with no jump in the goals. It may be all zeros before. Without a
 * load there is no wave, and the IMU on the cup is not used.
 */
void tracking_configure(struct tracking *tracking, const struct control_setup *setup, bool loaded);

/*
 * Updates `tracking->estimate`; call it every tick, in every state. Only fresh readings are used.
 * An IMU that is not trusted is left out, and the joints carry the estimate on.
 */
void tracking_estimate(struct tracking *tracking, const struct control_setup *setup,
                       const struct sensors *in, struct trust trust, double now);

/*
 * Takes over servos that hold their `held_goal`. Gives the reference to hold, at rest, for which
 * the first goals are exactly those.
 */
struct joint_state tracking_take_over(struct tracking *tracking, const struct control_setup *setup,
                                      const struct sensors *in);

/*
 * The servos' goals, inside the joints' range; also updates `tracking->report`. Call it once a tick
 * while driving, after tracking_estimate(). An empty `trust` holds all feedback as it is, and
 * `frozen` only what integrates or learns.
 */
struct joint_state tracking_goals(struct tracking *tracking, const struct control_setup *setup,
                                  const struct joint_state *reference, struct trust trust,
                                  bool frozen);
