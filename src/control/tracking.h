/* From readings to an estimate of cup and liquid, and from a reference to the servos' goals. */
#pragma once

#include "control/controller.h"
#include "control/correction.h"
#include "control/estimator.h"
#include "control/feedforward.h"

struct tracking_settings {
    char controller[NAME_SIZE];
    struct pid_gains gains;
    double give;     /* as in struct controller_gains */
    double sag_gain; /* integral, on each joint, 1/s */
    struct feedforward_settings feedforward;
    double imu_tolerance; /* a lesser tilt between IMU and joints at first is the IMU's, rad */
    double uncertainty;   /* share by which the real servos may differ; NaN for sim.mismatch */
    struct correction learned;
};

/* Where the arm should be now, and what feedback is doing about the difference. */
struct tracking_report {
    double reference_angle[MAX_JOINTS]; /* rad */
    struct vec3 reference_position;     /* m */
    struct vec3 reference_axis;
    double tilt_error; /* estimated, rad */
    /* The PID's, about the cup's x and y, rad: */
    double error[TILT_AXES], p[TILT_AXES], i[TILT_AXES], d[TILT_AXES];
    /* Added to the goals, rad: */
    double feedforward[MAX_JOINTS], sag[MAX_JOINTS], aim[MAX_JOINTS];
};

/* Plain data with no pointers. */
struct tracking {
    struct estimate estimate;
    struct tracking_report report;
    struct estimator estimator;
    int controller; /* row of the table */
    struct controller_gains gains;
    struct controller_state controller_state;
    double read[MAX_JOINTS]; /* the last readings, carried on as the reference moves, rad */
    bool driven;             /* the reference is moving */
    struct correction_player learned;
    struct feedforward feedforward;
};

/* What tracking works from. The caller keeps it, and may swap it only by tracking_configure(). */
struct tracking_model {
    const struct rig *rig; /* holding the cup, or not: see rig_hold() */
    const struct payload *payload;
    const struct tracking_settings *settings;
    bool loaded; /* without a cup there is no wave, and the IMU on the cup is not used */
};

/* Where the joints should be once the goals of this tick have reached the servos. */
struct tracking_target {
    struct joint_state joints;
    /* While a plan plays, for what was learned about it; both 0 otherwise, as when braking. */
    double plan_time, plan_duration; /* s */
    bool frozen;                     /* as in struct controller_input */
};

void tracking_init(struct tracking *tracking, const struct tracking_model *model);

/* Takes another cup, load or settings between trials, with no jump in the goals. */
void tracking_configure(struct tracking *tracking, const struct tracking_model *model);

/*
 * Updates `tracking->estimate`; call it every tick, in every state. Only fresh readings are used.
 * An IMU that is not trusted is left out, and the joints carry the estimate on.
 */
void tracking_estimate(struct tracking *tracking, const struct tracking_model *model,
                       const struct sensors *in, struct trust trust, double now);

/*
 * Takes over servos that hold their `held_goal`. Gives the reference to hold, at rest, for which
 * the first goals are exactly those.
 */
struct joint_state tracking_take_over(struct tracking *tracking, const struct tracking_model *model,
                                      const struct sensors *in);

/*
 * The servos' goals, inside the joints' range; also updates `tracking->report`. Call it once a tick
 * while driving, after tracking_estimate(). An empty `trust` freezes all feedback.
 */
struct joint_state tracking_goals(struct tracking *tracking, const struct tracking_model *model,
                                  const struct tracking_target *target, struct trust trust);

/* Changes the gains with no jump in the goals. They last until tracking_configure(). */
void tracking_set_gains(struct tracking *tracking, const struct pid_gains *gains);
