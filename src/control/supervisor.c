#include "control/supervisor.h"

#define TO(state)                                                                                  \
    {                                                                                              \
        true, STATE_##state                                                                        \
    }

/* What is not listed is refused. Asking for what is already so is allowed, and changes nothing. */
static const struct transition transitions[RIG_STATES][RIG_EVENTS] = {
    [STATE_DISABLED] = {[EVENT_ENABLE] = TO(ENABLING),
                        [EVENT_DISABLE] = TO(DISABLED),
                        [EVENT_STOP] = TO(DISABLED),
                        [EVENT_HALT] = TO(DISABLED),
                        [EVENT_FAULT] = TO(FAULT),
                        [EVENT_LOST] = TO(FAULT),
                        [EVENT_RESET] = TO(DISABLED),
                        [EVENT_RESET_LIMP] = TO(DISABLED),
                        [EVENT_RELEASE] = TO(DISABLED)},
    [STATE_ENABLING] = {[EVENT_ENABLE] = TO(ENABLING),
                        [EVENT_ENGAGED] = TO(HOLDING),
                        [EVENT_DISABLE] = TO(DISABLED),
                        [EVENT_STOP] = TO(ENABLING),
                        [EVENT_HALT] = TO(ENABLING),
                        [EVENT_FAULT] = TO(FAULT),
                        [EVENT_LOST] = TO(FAULT),
                        [EVENT_RESET] = TO(ENABLING),
                        [EVENT_RESET_LIMP] = TO(ENABLING)},
    [STATE_HOLDING] = {[EVENT_ENABLE] = TO(HOLDING),
                       [EVENT_DISABLE] = TO(DISABLED),
                       [EVENT_RUN] = TO(RUNNING),
                       [EVENT_JOG] = TO(JOGGING),
                       [EVENT_TARGET] = TO(FOLLOWING),
                       [EVENT_STOP] = TO(HOLDING),
                       [EVENT_HALT] = TO(HOLDING),
                       [EVENT_FAULT] = TO(FAULT),
                       [EVENT_LOST] = TO(FAULT),
                       [EVENT_RESET] = TO(HOLDING),
                       [EVENT_RESET_LIMP] = TO(HOLDING),
                       [EVENT_GRIP] = TO(HOLDING),
                       [EVENT_RELEASE] = TO(HOLDING)},
    [STATE_RUNNING] = {[EVENT_STOP] = TO(STOPPING),
                       [EVENT_HALT] = TO(HOLDING),
                       [EVENT_ARRIVED] = TO(HOLDING),
                       [EVENT_FAULT] = TO(FAULT_STOPPING),
                       [EVENT_LOST] = TO(FAULT)},
    [STATE_JOGGING] = {[EVENT_JOG] = TO(JOGGING),
                       [EVENT_STOP] = TO(STOPPING),
                       [EVENT_HALT] = TO(HOLDING),
                       [EVENT_ARRIVED] = TO(HOLDING),
                       [EVENT_FAULT] = TO(FAULT_STOPPING),
                       [EVENT_LOST] = TO(FAULT)},
    [STATE_FOLLOWING] = {[EVENT_TARGET] = TO(FOLLOWING),
                         [EVENT_STOP] = TO(STOPPING),
                         [EVENT_HALT] = TO(HOLDING),
                         [EVENT_ARRIVED] = TO(HOLDING),
                         [EVENT_FAULT] = TO(FAULT_STOPPING),
                         [EVENT_LOST] = TO(FAULT)},
    [STATE_STOPPING] = {[EVENT_STOP] = TO(STOPPING),
                        [EVENT_HALT] = TO(HOLDING),
                        [EVENT_ARRIVED] = TO(HOLDING),
                        [EVENT_FAULT] = TO(FAULT_STOPPING),
                        [EVENT_LOST] = TO(FAULT)},
    [STATE_FAULT_STOPPING] = {[EVENT_STOP] = TO(FAULT_STOPPING),
                              [EVENT_HALT] = TO(FAULT),
                              [EVENT_ARRIVED] = TO(FAULT),
                              [EVENT_FAULT] = TO(FAULT_STOPPING),
                              [EVENT_LOST] = TO(FAULT)},
    [STATE_FAULT] = {[EVENT_DISABLE] = TO(FAULT),
                     [EVENT_STOP] = TO(FAULT),
                     [EVENT_HALT] = TO(FAULT),
                     [EVENT_FAULT] = TO(FAULT),
                     [EVENT_LOST] = TO(FAULT),
                     [EVENT_RESET] = TO(ENABLING),
                     [EVENT_RESET_LIMP] = TO(DISABLED),
                     [EVENT_RELEASE] = TO(FAULT)},
};

struct transition supervisor_next(enum rig_state state, enum rig_event event)
{
    struct transition listed = transitions[state][event];
    return listed.allowed ? listed : (struct transition){false, state};
}

const char *rig_state_name(enum rig_state state)
{
    static const char *const names[RIG_STATES] = {"disabled",       "enabling", "holding",
                                                  "running",        "jogging",  "stopping",
                                                  "fault_stopping", "fault",    "following"};
    return (unsigned)state < RIG_STATES ? names[state] : "unknown";
}
