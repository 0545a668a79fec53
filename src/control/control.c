#include "control/control.h"

#include <string.h>

#define ENGAGE_TIMEOUT 3.0            /* s */
#define HELD_GOAL_REACH (20 * DEGREE) /* no servo hangs further below its goal */
#define LEVELLING_TIME 2.0            /* for feedback to straighten a cup just gripped, s */
#define CROOKED (0.2 * DEGREE)
#define CATCH_UP 0.02 /* of a late tick, beyond which the reference slips, s */

static struct tracking_model model_of(const struct control *control)
{
    const struct control_setup *setup = &control->setup;
    return (struct tracking_model){&setup->rig, &setup->cup, &setup->liquid,
                                   &setup->settings.tracking, control->telemetry.loaded};
}

static struct carrier carrier_of(const struct control *control)
{
    const struct control_setup *setup = &control->setup;
    return (struct carrier){&setup->rig, &setup->cup, &setup->liquid,
                            .loaded = control->telemetry.loaded};
}

/* Whether a fault may have come with readings that misled the observer. */
static bool casts_doubt(enum fault_cause cause)
{
    return cause == FAULT_FOLLOWING || cause == FAULT_TILT || cause == FAULT_DISAGREEMENT ||
           cause == FAULT_JOINT_FROZEN || cause == FAULT_IMU_FROZEN || cause == FAULT_SPILL ||
           cause == FAULT_SHOCK || cause == FAULT_JOINT_LEAP;
}

/* The brake is told of the wave as it will be when the arm gets to the present reference. */
static void brake(struct control *control)
{
    const struct observer *observer = &control->tracking.estimator.observer;
    const struct rig *rig = &control->setup.rig;
    struct carrier carrier = carrier_of(control);
    double ahead = control->now - observer->time + control->tracking.feedforward.lag / rig->rate +
                   rig->imu.delay;
    if (!casts_doubt(control->telemetry.fault.cause))
        carrier_take_wave(&carrier, &observer->liquid, ahead);
    reference_brake(&control->reference, &carrier);
}

void control_setup_init(struct control_setup *setup, const struct rig *rig, const struct cup *cup,
                        const struct control_settings *settings)
{
    memset(setup, 0, sizeof *setup);
    setup->rig = *rig;
    setup->cup = *cup;
    setup->settings = *settings;
    liquid_model_init(&setup->liquid, cup);
}

void control_init(struct control *control, const struct control_setup *setup, bool loaded)
{
    memset(control, 0, sizeof *control);
    control->setup = *setup;
    control->now = NAN;
    control->telemetry.loaded = loaded;
    control->telemetry.step = control->telemetry.fault.joint = -1;
    rig_hold(&control->setup.rig, &control->setup.cup, loaded);
    struct tracking_model model = model_of(control);
    tracking_init(&control->tracking, &model);
}

static void load(struct control *control, bool loaded)
{
    control->telemetry.loaded = loaded;
    rig_hold(&control->setup.rig, &control->setup.cup, loaded);
    struct tracking_model model = model_of(control);
    tracking_configure(&control->tracking, &model);
}

void control_configure(struct control *control, const struct control_setup *setup)
{
    control->setup = *setup;
    load(control, control->telemetry.loaded);
}

/* ---- Events ---- */

static bool is_braking(enum rig_state state)
{
    return state == STATE_STOPPING || state == STATE_FAULT_STOPPING;
}

/* Steps the supervisor, and does what entering its new state takes. */
static bool happen(struct control *control, enum rig_event event)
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
    if (is_braking(state) && control->reference.source != SOURCE_BRAKE)
        brake(control);
    if (!rig_state_moves(state))
        reference_halt(&control->reference);
    return true;
}

static void latch(struct control *control, enum rig_event event, struct fault fault)
{
    if (control->telemetry.fault.cause == FAULT_NONE)
        control->telemetry.fault = fault;
    happen(control, event);
}

static bool allows(const struct control *control, enum rig_event event)
{
    return supervisor_next(control->telemetry.state, event).allowed;
}

static bool run(struct control *control, const struct command *command)
{
    if (!allows(control, EVENT_RUN) || control->jaws != JAWS_LEAVE ||
        !reference_play(&control->reference, command->plan))
        return false;
    control->plan = command->plan;
    control->guards.may_spill = command->may_spill;
    return happen(control, EVENT_RUN);
}

static bool jog(struct control *control, struct vec3 further)
{
    struct carrier carrier = carrier_of(control);
    if (!allows(control, EVENT_JOG) || control->jaws != JAWS_LEAVE ||
        !reference_jog(&control->reference, &carrier, further))
        return false;
    control->guards.may_spill = false;
    return happen(control, EVENT_JOG);
}

static bool move_jaws(struct control *control, enum rig_event event, enum jaws jaws)
{
    if (!happen(control, event))
        return false;
    control->jaws = jaws;
    control->jaws_sent = false;
    return true;
}

static bool disable(struct control *control)
{
    if (!happen(control, EVENT_DISABLE))
        return false;
    control->torque_off = true;
    control->driving = false;
    return true;
}

bool control_command(struct control *control, const struct command *command)
{
    switch (command->kind) {
    case COMMAND_ENABLE:
        return happen(control, EVENT_ENABLE);
    case COMMAND_DISABLE:
        return disable(control);
    case COMMAND_RUN:
        return run(control, command);
    case COMMAND_STOP:
        return happen(control, EVENT_STOP);
    case COMMAND_HALT:
        return happen(control, EVENT_HALT);
    case COMMAND_RESET:
        return happen(control,
                      control->torque_on && !control->torque_off ? EVENT_RESET : EVENT_RESET_LIMP);
    case COMMAND_GRIP:
        return move_jaws(control, EVENT_GRIP, JAWS_CLOSE);
    case COMMAND_RELEASE:
        return move_jaws(control, EVENT_RELEASE, JAWS_OPEN);
    case COMMAND_JOG:
        return jog(control, command->jog);
    case COMMAND_GAINS:
        tracking_set_gains(&control->tracking, &command->gains);
        return true;
    case COMMAND_FAULT:
        latch(control, EVENT_FAULT, (struct fault){command->cause, -1, control->now, 0});
        return true;
    }
    return false;
}

/* ---- The tick ---- */

/* The model follows what the jaws hold, also when they are found holding after a restart. */
static enum jaws follow_jaws(struct control *control, enum grip grip)
{
    bool closed = grip == GRIP_HOLDING || grip == GRIP_EMPTY;
    bool done = control->jaws == JAWS_OPEN ? grip == GRIP_OPEN : closed;
    bool loaded = control->telemetry.loaded;
    bool gripped = control->jaws == JAWS_CLOSE && grip == GRIP_HOLDING;
    if (control->jaws != JAWS_LEAVE && control->jaws_sent && done) {
        control->jaws = JAWS_LEAVE;
        loaded = false;
    }
    control->jaws_sent = true;
    loaded = loaded || grip == GRIP_HOLDING;
    if (loaded != control->telemetry.loaded) {
        load(control, loaded);
        control->guards.levelling = LEVELLING_TIME;
    }
    /* A jog to nowhere stands the reference upright; feedback then sees to the cup itself. */
    if (gripped && vec3_angle(control->tracking.report.reference_axis, VEC3_UP) > CROOKED)
        jog(control, (struct vec3){0});
    return control->jaws;
}

static void take_over(struct control *control, const struct sensors *in)
{
    struct sensors held = *in;
    for (int j = 0; j < JOINTS; j++)
        if (!(fabs(held.joints[j].held_goal - held.joints[j].angle) <= HELD_GOAL_REACH))
            held.joints[j].held_goal = held.joints[j].angle;
    struct tracking_model model = model_of(control);
    control->reference.joints = tracking_take_over(&control->tracking, &model, &held);
    guards_begin(&control->guards, in, &control->reference.joints, control->now);
    happen(control, EVENT_ENGAGED);
}

/* Only a reading taken after torque was asked for can tell what goal its servo holds. */
static void engage(struct control *control, const struct sensors *in)
{
    double now = control->now;
    if (isnan(control->engage_time)) {
        control->engage_time = now;
        return;
    }
    struct fault fault = {FAULT_NONE, -1, now, 0};
    bool engaged = true, overdue = now - control->engage_time > ENGAGE_TIMEOUT;
    for (int j = JOINTS - 1; j >= 0; j--) {
        const struct joint_reading *reading = &in->joints[j];
        const struct link *link = &control->setup.rig.arm.links[j];
        bool ready = reading->torque_on && reading->time > control->engage_time;
        double outside = reading->angle - clamp(reading->angle, link->lower, link->upper);
        engaged = engaged && ready;
        if ((reading->alarms & ALARM_REFUSED) || (overdue && !ready))
            fault = (struct fault){FAULT_ENABLE, -1, now, 0};
        else if (ready && fabs(outside) > control->setup.settings.guards.range)
            fault = (struct fault){FAULT_RANGE, j, now, reading->angle};
    }
    if (in->buses[DEVICE_ARM].unplugged)
        fault = (struct fault){FAULT_ARM_UNPLUGGED, -1, now, 0};
    if (fault.cause != FAULT_NONE)
        latch(control, EVENT_LOST, fault);
    else if (engaged)
        take_over(control, in);
}

static void estimate(struct control *control, const struct sensors *in, const struct breach *breach)
{
    struct sensors sifted;
    if (breach->ignored) {
        sifted = *in;
        for (int j = 0; j < JOINTS; j++)
            sifted.joints[j].fresh = in->joints[j].fresh && !(breach->ignored & (1U << j));
        in = &sifted;
    }
    struct tracking_model model = model_of(control);
    tracking_estimate(&control->tracking, &model, in, breach->trust, control->now);
}

/* Estimates the cup from the readings that the guards pass. They rest while no goals are sent. */
static struct breach observe(struct control *control, const struct sensors *in, double dt)
{
    struct telemetry *seen = &control->telemetry;
    struct guard_view view = {.limits = &control->setup.settings.guards,
                              .rig = &control->setup.rig,
                              .in = in,
                              .want = &control->reference.joints,
                              .tracking = &control->tracking,
                              .now = control->now,
                              .dt = dt,
                              .loaded = seen->loaded && control->jaws == JAWS_LEAVE,
                              .moving = rig_state_moves(seen->state)};
    bool guarded = control->driving && !view.limits->off;
    struct breach breach = {.trust = {view.limits->trust_imu, ALL_JOINTS}};
    if (guarded)
        breach = guards_check_readings(&control->guards, &view);
    estimate(control, in, &breach);
    if (guarded)
        guards_check_estimate(&control->guards, &view, &breach);
    return breach;
}

/* A blocked joint's goal goes to where it is, so that it neither strains nor leaps once freed. */
static void give_way(struct control *control, const struct sensors *in, unsigned blocked)
{
    const struct link *links = control->setup.rig.arm.links;
    for (int j = 0; j < JOINTS; j++)
        if (blocked & (1U << j))
            control->reference.joints.angle[j] =
                clamp(in->guard_angle[j] - control->tracking.report.sag[j], links[j].lower,
                      links[j].upper);
}

/* Acts on what was found, and says what the servos are to be told. */
static enum torque supervise(struct control *control, const struct sensors *in,
                             const struct breach *breach)
{
    control->torque_on = true;
    for (int j = 0; j < JOINTS; j++)
        control->torque_on = control->torque_on && in->joints[j].torque_on;
    if (breach->remedy != REMEDY_NONE) {
        latch(control, breach->remedy == REMEDY_BRAKE ? EVENT_FAULT : EVENT_LOST, breach->fault);
        give_way(control, in, breach->blocked);
        if (breach->remedy == REMEDY_ABANDON)
            control->driving = false;
    }
    if (control->telemetry.state == STATE_ENABLING)
        engage(control, in);
    if (control->telemetry.state == STATE_ENABLING)
        return TORQUE_ENGAGE;
    if (control->driving)
        return TORQUE_DRIVE;
    return control->torque_off ? TORQUE_OFF : TORQUE_LEAVE;
}

/* After a long gap the reference carries on from where the arm was left, instead of leaping. */
static struct tracking_target advance(struct control *control, double dt)
{
    struct tracking_target target = {0};
    if (rig_state_moves(control->telemetry.state)) {
        struct carrier carrier = carrier_of(control);
        double step = lesser(dt, 1 / carrier.rig->rate + CATCH_UP);
        if (!reference_advance(&control->reference, &carrier, control->plan, step))
            happen(control, EVENT_ARRIVED);
    }
    target.joints = control->reference.joints;
    if (control->plan) {
        target.plan_time = control->reference.cursor.time;
        target.plan_duration = plan_duration(control->plan);
    }
    return target;
}

/* Once there is a fault, any reading may be its cause: the arm brakes on the model alone. */
static struct joint_state drive(struct control *control, const struct tracking_target *target,
                                struct trust trust)
{
    if (control->telemetry.fault.cause != FAULT_NONE)
        trust = (struct trust){0};
    struct tracking_model model = model_of(control);
    return tracking_goals(&control->tracking, &model, target, trust);
}

static void report(struct control *control)
{
    struct telemetry *seen = &control->telemetry;
    seen->want = control->reference.joints;
    seen->step = control->plan ? control->reference.cursor.step : -1;
    seen->moving = control->reference.moving;
    seen->estimate = control->tracking.estimate;
    seen->tracking = control->tracking.report;
}

struct goals control_tick(struct control *control, const struct sensors *in, double now)
{
    double dt = isnan(control->now) ? 0 : now - control->now;
    control->now = now;

    struct goals goals = {.jaws = follow_jaws(control, in->grip)};
    struct breach breach = observe(control, in, dt);
    goals.torque = supervise(control, in, &breach);
    struct tracking_target target = advance(control, dt);
    if (goals.torque == TORQUE_DRIVE)
        goals.joints = drive(control, &target, breach.trust);
    report(control);
    return goals;
}
