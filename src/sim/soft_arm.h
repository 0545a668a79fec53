/* An arm on soft servos: rigid links, motors, and the bus that brings their goals late. */
#pragma once

#include "math/random.h"
#include "model/joint_matrix.h"
#include "sim/motor.h"

enum { GOALS_IN_FLIGHT = 128 }; /* a tenth of a second at the highest rate */

/*
 * Servos and shafts move in steps. The links' dynamics, the liquid and the IMU change slowly, and
 * move in slices of a few steps. A tick is a whole number of slices.
 */
struct sim_steps {
    double length;           /* s */
    int per_slice, per_loop; /* the loop is that of the servos' firmware */
};

struct sim_steps sim_steps_for(const struct rig *rig, double longest);

struct soft_arm {
    const struct rig *rig;
    struct sim_steps steps;
    long step;                /* since the start */
    int in_slice, in_loop;    /* steps made of each */
    struct joint_state shaft; /* angles and speeds */
    struct motor motors[MAX_JOINTS];
    struct disturbance disturbance;
    struct vec3 contact; /* force on the cup, N */
    struct {
        double time;              /* when it was sent, s */
        double angle[MAX_JOINTS]; /* rad */
    } sent[GOALS_IN_FLIGHT];
    unsigned sent_count, taken[MAX_JOINTS];
    /* Worked out once a slice: */
    struct joint_state mean; /* the angles at its start, and the mean rates over it */
    double start_speed[MAX_JOINTS];
    struct robot_frames frames; /* at the middle of the slice */
    struct joint_solver inertia;
    double unfactored_turn;  /* of the joints since that was worked out, rad */
    double load[MAX_JOINTS]; /* all but what accelerates the links, N m */
};

/*
 * At rest at `angle` with torque on, the goals set so as to hold it there. `random` picks where
 * each motor lies in its play and friction; NULL for the middle.
 */
void soft_arm_init(struct soft_arm *arm, const struct rig *rig, const double angle[MAX_JOINTS],
                   struct sim_steps steps, struct random *random);

/* Call when a drive or the disturbance has changed. */
void soft_arm_retune(struct soft_arm *arm);

/* Makes these the goals that the servos have had all along. */
void soft_arm_hold(struct soft_arm *arm, const double goal[MAX_JOINTS]);

void soft_arm_send(struct soft_arm *arm, double time, const double angle[MAX_JOINTS]);

/* Moves one step. True if that ends a slice. */
bool soft_arm_step(struct soft_arm *arm);

/* What a joint's encoder faced `age` seconds ago, before rounding, rad. */
double soft_arm_encoder(const struct soft_arm *arm, int joint, double age);

/* The cup's motion at the middle of the slice that has just ended. */
struct body_motion soft_arm_cup_motion(const struct soft_arm *arm);
