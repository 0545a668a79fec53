/* One tick of the controller. The simulation, the daemon and replay all call this. */
#pragma once

#include "control/grasp.h"
#include "control/guards/guards.h"
#include "control/handover.h"
#include "control/reference.h"
#include "control/supervisor.h"

enum command_kind {
    COMMAND_ENABLE,
    COMMAND_DISABLE,
    COMMAND_RUN,
    COMMAND_STOP, /* brake without spilling, then hold */
    COMMAND_HALT, /* hold at once */
    COMMAND_RESET,
    COMMAND_GRIP,
    COMMAND_RELEASE,
    COMMAND_JOG,
    COMMAND_GAINS,
    COMMAND_FAULT, /* one found outside the tick, such as a full disk */
    COMMAND_TARGET,
};

struct command {
    enum command_kind kind;
    const struct plan *plan; /* RUN: must last for as long as the arm moves */
    bool may_spill;          /* RUN: the guard on spill risk lets this plan go on */
    struct vec3 jog;         /* JOG: how much further to go, m */
    struct vec3 target;      /* TARGET: for the centre of the surface, m */
    struct pid_gains gains;  /* GAINS */
    enum fault_cause cause;  /* FAULT */
};

/* What the last tick knew and did. */
struct telemetry {
    enum rig_state state;
    struct fault fault;
    bool loaded;
    bool moving;                /* the reference is not at rest */
    int step;                   /* of the profile, or -1 */
    double step_time;           /* since the motion of that step began, s */
    struct vec3 target;         /* while jogging or following, m; else NaN */
    struct hindrance hindrance; /* why the cup is not there, or did not get there */
    struct joint_state want;    /* the reference just issued; the next plan starts from here */
    struct estimate estimate;
    struct tracking_report tracking;
    struct controller_state controller;
    bool steered;               /* control_steer() was called after the tick... */
    double outside[MAX_JOINTS]; /* ...with these goals, rad */
};

/* A trial inherits only the members that control/start.c names. */
struct control {
    struct control_setup setup;
    const struct plan *plan;
    struct reference reference;
    struct tracking tracking;
    struct guards guards;
    struct fault warning; /* what the guards found in the last tick, even if they are passive */
    struct handover handover;
    struct grasping grasping;
    unsigned blocked;           /* mask of joints that have given way... */
    double yielded[MAX_JOINTS]; /* ...and are held here until a reset, rad */
    double now;                 /* of the last tick, s; NaN before the first */
    double engage_time;         /* when torque was first asked for, s; NaN until then */
    bool driving;    /* goals are sent; in a fault too, for as long as they reach every joint */
    bool torque_on;  /* on every joint, at the last tick */
    bool torque_off; /* has been asked for */
    enum jaws jaws;  /* asked for, and not yet done */
    bool jaws_sent;
    bool jaws_again; /* a plant acts on a change, so a repeated order needs a pause before it */
    struct telemetry telemetry;
};

void control_setup_init(struct control_setup *setup, const struct rig *rig,
                        const struct payload *payload, const struct control_settings *settings);

/* Starts disabled. */
void control_init(struct control *control, const struct control_setup *setup, bool loaded);

/* Takes another cup or other settings between trials, with no jump in the goals. */
void control_configure(struct control *control, const struct control_setup *setup);

/*
 * Takes effect at the next tick. False, with nothing changed, if the state does not allow it, if a
 * plan starts far from the reference, or if the follower refuses a jog or a target.
 */
bool control_command(struct control *control, const struct command *command);

struct goals control_tick(struct control *control, const struct sensors *in, double now);

/*
 * Puts an outside controller's goals, rad, in place of those that the last tick gave. One that is
 * not finite, is out of range or leaps is not sent: it latches a fault, and the arm brakes.
 */
void control_steer(struct control *control, const double outside[MAX_JOINTS], struct goals *goals);
