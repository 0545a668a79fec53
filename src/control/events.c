#include "control/events.h"

#define CAUSE_PATIENCE 1.5 /* a cause may show itself this long after its symptom, s */
#define SOFT_LEEWAY 0.004  /* a soft arm strays by more than the usual clearance, m */
#define FOLLOWER_RISK 0.4  /* the most that its wave limit allows, whatever cup is held */

/* Whether a fault may have come with readings that misled the observer. */
static bool casts_doubt(enum fault_cause cause, bool has_imu)
{
    if (cause == FAULT_FOLLOWING || cause == FAULT_JOINT_FROZEN || cause == FAULT_JOINT_LEAP)
        return !has_imu;
    return cause == FAULT_TILT || cause == FAULT_DISAGREEMENT || cause == FAULT_IMU_FROZEN ||
           cause == FAULT_SPILL || cause == FAULT_SHOCK;
}

/*
 * The follower is told of the wave as it will be when the arm gets to the present reference. A soft
 * arm cannot meet a wave in phase for longer than a stop takes, so it is steered as if on calm.
 */
static bool hand_to_follower(struct control *control, enum reference_source source)
{
    const struct observer *observer = &control->tracking.estimator.observer;
    const struct control_setup *setup = &control->setup;
    struct limits limits = {.rig = &setup->rig, .of = setup->settings.limits};
    /* A plan has been rehearsed for that, and may be nearer already. */
    if (!setup->rig.exact && control->reference.source != SOURCE_PLAN)
        limits.leeway = SOFT_LEEWAY;
    if (control->telemetry.loaded) {
        limits.payload = &setup->payload;
        limits.of.wave = lesser(limits.of.wave, FOLLOWER_RISK * payload_freeboard(&setup->payload));
    }
    const bool known = (setup->rig.exact || source == SOURCE_BRAKE) &&
                       !casts_doubt(control->telemetry.fault.cause, setup->rig.imu.fitted);
    struct payload_waves waves = known ? observer->waves : (struct payload_waves){0};
    payload_rest(&setup->payload, &waves,
                 control->now - observer->time + setup->rig.imu.delay +
                     control->tracking.feedforward.lag / setup->rig.rate,
                 1);
    return reference_follow(&control->reference, source, &limits, &waves);
}

static bool is_braking(enum rig_state state)
{
    return state == STATE_STOPPING || state == STATE_FAULT_STOPPING;
}

bool control_happen(struct control *control, enum rig_event event)
{
    enum rig_state before = control->telemetry.state;
    struct transition transition = supervisor_next(before, event);
    enum rig_state state = transition.next;
    if (state == before)
        return transition.allowed;
    control->telemetry.state = state;
    if (state != STATE_RUNNING)
        control->plan = NULL;
    if (before == STATE_FAULT)
        control->telemetry.fault = (struct fault){.joint = -1};
    if (state != STATE_FAULT)
        control->driving = rig_state_drives(state);
    if (state == STATE_ENABLING) {
        control->engage_time = NAN;
        control->torque_off = false;
    }
    if (is_braking(state) && control->reference.source != SOURCE_BRAKE &&
        !reference_finish(&control->reference))
        hand_to_follower(control, SOURCE_BRAKE);
    if (!rig_state_moves(state))
        reference_halt(&control->reference);
    return true;
}

void control_latch(struct control *control, enum rig_event event, struct fault fault)
{
    struct fault *kept = &control->telemetry.fault;
    if (kept->cause == FAULT_NONE)
        *kept = fault;
    else if (fault.time - kept->time < CAUSE_PATIENCE && fault_explains(fault.cause, kept->cause))
        *kept = (struct fault){fault.cause, fault.joint, kept->time, fault.value};
    control_happen(control, event);
}

static bool allows(const struct control *control, enum rig_event event)
{
    return supervisor_next(control->telemetry.state, event).allowed;
}

static bool run(struct control *control, const struct command *command)
{
    if (!allows(control, EVENT_RUN) || control->jaws != JAWS_LEAVE ||
        !reference_play(&control->reference, command->plan,
                        &control->setup.settings.tracking.learned))
        return false;
    control->plan = command->plan;
    control->guards.may_spill = command->may_spill;
    return control_happen(control, EVENT_RUN);
}

/* A jog or a target: on top of the last, or from rest. */
static bool steer(struct control *control, const struct command *command)
{
    struct reference *reference = &control->reference;
    const bool jog = command->kind == COMMAND_JOG, first = reference->source == SOURCE_REST;
    const enum rig_event event = jog ? EVENT_JOG : EVENT_TARGET;
    if (!allows(control, event) || control->jaws != JAWS_LEAVE ||
        (first && !hand_to_follower(control, jog ? SOURCE_JOG : SOURCE_TARGETS)))
        return false;
    if (jog ? follower_jog(&reference->follower, command->jog)
            : follower_set_target(&reference->follower, command->target)) {
        control->guards.may_spill = false;
        return control_happen(control, event);
    }
    if (first)
        reference_halt(reference);
    return false;
}

static bool move_jaws(struct control *control, enum rig_event event, enum jaws jaws)
{
    if (!control_happen(control, event))
        return false;
    control->jaws_again = control->jaws == jaws;
    control->jaws = jaws;
    control->jaws_sent = false;
    return true;
}

static bool disable(struct control *control)
{
    if (!control_happen(control, EVENT_DISABLE))
        return false;
    control->torque_off = true;
    control->driving = false;
    return true;
}

bool control_command(struct control *control, const struct command *command)
{
    switch (command->kind) {
    case COMMAND_ENABLE:
        return control_happen(control, EVENT_ENABLE);
    case COMMAND_DISABLE:
        return disable(control);
    case COMMAND_RUN:
        return run(control, command);
    case COMMAND_STOP:
        return control_happen(control, EVENT_STOP);
    case COMMAND_HALT:
        return control_happen(control, EVENT_HALT);
    case COMMAND_RESET:
        return control_happen(
            control, control->torque_on && !control->torque_off ? EVENT_RESET : EVENT_RESET_LIMP);
    case COMMAND_GRIP:
        return move_jaws(control, EVENT_GRIP, JAWS_CLOSE);
    case COMMAND_RELEASE:
        return move_jaws(control, EVENT_RELEASE, JAWS_OPEN);
    case COMMAND_JOG:
    case COMMAND_TARGET:
        return steer(control, command);
    case COMMAND_GAINS:
        control->setup.settings.tracking.gains = command->gains;
        controller_retune(&control->tracking.controller_state, &command->gains);
        return true;
    case COMMAND_FAULT:
        control_latch(control, EVENT_FAULT, (struct fault){command->cause, -1, control->now, 0});
        return true;
    }
    return false;
}
