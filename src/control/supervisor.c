#include "control/supervisor.h"

static struct transition only_if(bool allowed, enum rig_state state, enum rig_state next)
{
    return (struct transition){allowed, allowed ? next : state};
}

/* Asking for what is already so is allowed, and changes nothing. */
struct transition supervisor_next(enum rig_state state, enum rig_event event)
{
    const bool holds = state == STATE_HOLDING, moves = rig_state_moves(state);
    const bool idle = state == STATE_DISABLED || state == STATE_ENABLING || holds;
    const bool latched = state == STATE_FAULT || state == STATE_FAULT_STOPPING;
    const enum rig_state at_rest = latched ? STATE_FAULT : STATE_HOLDING;
    switch (event) {
    case EVENT_ENABLE:
        return only_if(idle, state, holds ? state : STATE_ENABLING);
    case EVENT_ENGAGED:
        return only_if(state == STATE_ENABLING, state, STATE_HOLDING);
    case EVENT_DISABLE:
        return only_if(!moves, state, latched ? state : STATE_DISABLED);
    case EVENT_RUN:
        return only_if(holds, state, STATE_RUNNING);
    case EVENT_JOG:
        return only_if(holds || state == STATE_JOGGING, state, STATE_JOGGING);
    case EVENT_TARGET:
        return only_if(holds || state == STATE_FOLLOWING, state, STATE_FOLLOWING);
    case EVENT_STOP:
        return (struct transition){true, moves && !latched ? STATE_STOPPING : state};
    case EVENT_HALT:
        return (struct transition){true, moves ? at_rest : state};
    case EVENT_ARRIVED:
        return only_if(moves, state, at_rest);
    case EVENT_FAULT:
        return (struct transition){true, moves ? STATE_FAULT_STOPPING : STATE_FAULT};
    case EVENT_LOST:
        return (struct transition){true, STATE_FAULT};
    case EVENT_RESET:
        return only_if(!moves, state, latched ? STATE_ENABLING : state);
    case EVENT_RESET_LIMP:
        return only_if(!moves, state, latched ? STATE_DISABLED : state);
    case EVENT_GRIP:
        return (struct transition){holds, state};
    case EVENT_RELEASE:
        return (struct transition){!moves && state != STATE_ENABLING, state};
    default:
        return (struct transition){false, state};
    }
}

const char *rig_state_name(enum rig_state state)
{
    static const char *const names[RIG_STATES] = {"disabled",       "enabling", "holding",
                                                  "running",        "jogging",  "stopping",
                                                  "fault_stopping", "fault",    "following"};
    return (unsigned)state < RIG_STATES ? names[state] : "unknown";
}
