/* The rig's one state machine: a pure function of state and event. */
#pragma once

#include <stdbool.h>

enum rig_state {
    STATE_DISABLED,
    STATE_ENABLING,
    STATE_HOLDING,
    STATE_RUNNING,
    STATE_JOGGING,
    STATE_STOPPING,
    STATE_FAULT_STOPPING, /* a fault is latched, and the arm is still braking */
    STATE_FAULT,          /* the arm holds, as far as it can */
    STATE_FOLLOWING,      /* live targets; last, since logs hold these numbers */
};

enum { RIG_STATES = STATE_FOLLOWING + 1 };

enum rig_event {
    EVENT_ENABLE,
    EVENT_ENGAGED, /* every joint has torque */
    EVENT_DISABLE,
    EVENT_RUN,
    EVENT_JOG,
    EVENT_TARGET,
    EVENT_STOP,
    EVENT_HALT,
    EVENT_ARRIVED, /* the reference has come to rest */
    EVENT_FAULT,   /* one that leaves the joints controllable */
    EVENT_LOST,    /* one that does not */
    EVENT_RESET,   /* with torque on every joint */
    EVENT_RESET_LIMP,
    EVENT_GRIP,
    EVENT_RELEASE,
    RIG_EVENTS
};

struct transition {
    bool allowed;
    enum rig_state next; /* the same state, if the event is not allowed */
};

struct transition supervisor_next(enum rig_state state, enum rig_event event);

const char *rig_state_name(enum rig_state state);

static inline bool rig_state_moves(enum rig_state state)
{
    return state >= STATE_RUNNING && state != STATE_FAULT;
}

/* Whether the servos are sure to be sent goals. */
static inline bool rig_state_drives(enum rig_state state)
{
    return state == STATE_HOLDING || rig_state_moves(state);
}
