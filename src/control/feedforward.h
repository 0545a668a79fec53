/* The servos' model run backwards: the goals that make soft joints follow a reference. */
#pragma once

#include "control/adaptation.h"

enum { FEEDFORWARD_HISTORY = 64 }; /* ticks */
enum { WINDUP_STAGES = 4 };

struct feedforward_settings {
    bool enabled;
    double crossing; /* time in which a motor is sent across its gear's play, s; 0 for never */
    double doubt;    /* share by which the real servos may differ from the rig's */
};

/* One tick's reference, with what follows from it. */
struct reference_point {
    struct joint_state joints;
    double load[MAX_JOINTS]; /* torque on each shaft, N m */
    double bend[MAX_JOINTS]; /* by which each encoder must lead its link, rad */
    struct vec3 position, axis;
    struct servo_orders orders; /* once it has been sent */
};

/* What one servo must be doing. Nothing but doubles. */
struct servo_plan {
    /* Lags in a row. The last is the motor's lead on its link, through play and teeth, rad. */
    double windup[WINDUP_STAGES];
    double windup_speed;  /* rad/s */
    double side;          /* of the play that it was last sent to, rad */
    double grip;          /* the share of its friction that the drive works against, -1 to 1 */
    double factor[TERMS]; /* as the adaptation last gave them */
    double held;          /* back from what their change would do, N m */
    double error;         /* that its firmware is to see, rad */
};

/* A motor must set off before its load changes, so the reference is held back by `preview`. */
struct feedforward {
    struct feedforward_settings settings;
    double period; /* s */
    int preview;   /* ticks */
    double delay;  /* the servos' mean, s */
    double lag;    /* of the arm behind the newest reference, ticks */
    struct servo_plan servos[MAX_JOINTS];
    struct adaptation adaptation;
    struct robot_frames frames;  /* at the newest reference */
    struct joint_matrix inertia; /* of the links, at a recent reference */
    int length, newest;
    struct reference_point history[FEEDFORWARD_HISTORY];
};

/* Starts from rest at `angle`. */
void feedforward_start(struct feedforward *feedforward, const struct rig *rig,
                       struct feedforward_settings settings, const double angle[MAX_JOINTS]);

/* Puts down to friction as much as it can of a resting joint's further `offset`; gives the rest. */
double feedforward_absorb(struct feedforward *feedforward, const struct rig *rig, int joint,
                          double offset);

/* Takes this tick's reference, and gives what to add to that of `preview` ticks ago, rad. */
void feedforward_update(struct feedforward *feedforward, const struct rig *rig,
                        const struct joint_state *joints, double offset[MAX_JOINTS]);

/* Then tells it what feedback `added` to those offsets, and each joint's `error` now; both rad. */
void feedforward_adapt(struct feedforward *feedforward, const struct rig *rig,
                       const double added[MAX_JOINTS], const double error[MAX_JOINTS]);

/* The reference `ticks` ago, up to a tick past `lag`. */
const struct reference_point *feedforward_past(const struct feedforward *feedforward, int ticks);
