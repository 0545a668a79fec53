/* One tick of the controller. The simulation, the daemon and replay all call this. */
#pragma once

#include "control/tracking.h"
#include "plan/plan.h"

enum rig_state {
    STATE_DISABLED,
    STATE_ENABLING,
    STATE_HOLDING,
    STATE_RUNNING,
    STATE_JOGGING,
    STATE_STOPPING,
    STATE_FAULT_STOPPING, /* a fault is latched, and the arm is still braking */
    STATE_FAULT,
};

enum fault_cause { FAULT_NONE, FAULT_LOG };

/* The first cause, kept until reset. */
struct fault {
    enum fault_cause cause;
    int joint;    /* or -1 */
    double time;  /* s */
    double value; /* what was seen, SI */
};

struct control_settings {
    struct tracking_settings tracking;
};

/* All that is fixed during a trial. Slow to work out, so it is made outside the tick. */
struct control_setup {
    struct rig rig;
    struct cup cup;
    struct liquid_model liquid;
    struct control_settings settings;
};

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
};

struct command {
    enum command_kind kind;
    const struct plan *plan; /* RUN: must last until the state is no longer RUNNING or STOPPING */
    struct vec3 jog;         /* JOG: how much further to go, m */
    struct pid_gains gains;  /* GAINS */
    enum fault_cause cause;  /* FAULT */
};

/* What the last tick knew and did. */
struct telemetry {
    enum rig_state state;
    struct fault fault;
    bool loaded;
    bool moving;             /* the reference is not at rest */
    int step;                /* of the profile, or -1 */
    struct joint_state want; /* the reference just issued; the next plan starts from here */
    struct estimate estimate;
    struct tracking_report tracking;
};

/* Plain data but for `plan`, which is NULL while holding: a copy made then can start a replay. */
struct control {
    struct control_setup setup;
    const struct plan *plan;
    struct telemetry telemetry;
};

void control_setup_init(struct control_setup *setup, const struct rig *rig, const struct cup *cup,
                        const struct control_settings *settings);

/* Starts disabled. */
void control_init(struct control *control, const struct control_setup *setup, bool loaded);

/* Takes another cup or other settings between trials, with no jump in the goals. */
void control_configure(struct control *control, const struct control_setup *setup);

/* Takes effect at the next tick. False, with nothing changed, if the state does not allow it. */
bool control_command(struct control *control, const struct command *command);

struct goals control_tick(struct control *control, const struct sensors *in, double now);

const char *rig_state_name(enum rig_state state);

/* The cause and the remedy in a sentence or two, with the time counted from `origin`. */
void fault_describe(const struct fault *fault, const struct rig *rig, double origin, char *text,
                    size_t size);
