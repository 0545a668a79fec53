/* An arm on soft servos: rigid links, motors, and the bus that brings their goals late. */
#pragma once

#include "model/joint_matrix.h"
#include "sim/motor.h"

enum { GOALS_IN_FLIGHT = 128 }; /* a tenth of a second at the highest rate */

struct soft_arm {
    const struct rig *rig;
    double dt;                /* of a step, s */
    struct joint_state shaft; /* the accelerations are the mean over the last slice */
    struct motor motors[MAX_JOINTS];
    struct disturbance disturbance;
    struct {
        double time;              /* when it was sent, s */
        double angle[MAX_JOINTS]; /* rad */
    } sent[GOALS_IN_FLIGHT];
    unsigned sent_count, taken[MAX_JOINTS];
    /* The links' dynamics change slowly, so they are worked out once for a slice of steps: */
    struct joint_state slice_start;
    struct robot_frames frames; /* at the middle of the slice */
    struct joint_solver inertia;
    double load[MAX_JOINTS]; /* all but what accelerates the links, N m */
};

/* At rest at `angle` with torque on, the goals set so as to hold it there. */
void soft_arm_init(struct soft_arm *arm, const struct rig *rig, const double angle[MAX_JOINTS],
                   double dt, uint64_t seed);

/* Call when a drive or the disturbance has changed. */
void soft_arm_retune(struct soft_arm *arm);

void soft_arm_send(struct soft_arm *arm, double time, const double angle[MAX_JOINTS]);

void soft_arm_begin_slice(struct soft_arm *arm, double length);
void soft_arm_control(struct soft_arm *arm, double time, double period);
void soft_arm_step(struct soft_arm *arm);

/* The cup's motion at the middle of the slice. */
struct body_motion soft_arm_end_slice(struct soft_arm *arm, double length);
