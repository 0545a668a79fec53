#include "control/events.h"

#include <string.h>

#define ENGAGE_TIMEOUT 3.0            /* s */
#define HELD_GOAL_REACH (20 * DEGREE) /* no servo hangs further below its goal */
#define LEVELLING_TIME 2.0            /* for feedback to straighten a cup just gripped, s */
#define CROOKED (0.2 * DEGREE)        /* a tilt worth straightening */
#define COASTING 0.06 /* for which servos keep their speed with no new goal: arm.coast, s */
#define STOPPED 0.1   /* a gap after which they have lost that speed, s */

void control_setup_init(struct control_setup *setup, const struct rig *rig,
                        const struct payload *payload, const struct control_settings *settings)
{
    *setup = (struct control_setup){*rig, *payload, *settings};
    guard_settings_resolve(&setup->settings.guards, rig);
}

static void load(struct control *control, bool loaded)
{
    control->telemetry.loaded = loaded;
    control->grasping.unborne = 0;
    rig_hold(&control->setup.rig, &control->setup.payload, loaded);
    tracking_configure(&control->tracking, &control->setup, loaded);
}

void control_init(struct control *control, const struct control_setup *setup, bool loaded)
{
    memset(control, 0, sizeof *control);
    control->setup = *setup;
    control->now = NAN;
    control->telemetry.step = control->telemetry.fault.joint = -1;
    control->tracking.estimate.cup.axis = control->tracking.estimate.joint_axis = VEC3_UP;
    load(control, loaded);
}

void control_configure(struct control *control, const struct control_setup *setup)
{
    control->setup = *setup;
    load(control, control->telemetry.loaded);
}

/* The model follows what the jaws hold, also when they are found holding after a restart. */
static enum jaws follow_jaws(struct control *control, enum grip grip)
{
    if (control->jaws_again) {
        control->jaws_again = false;
        return JAWS_LEAVE;
    }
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
    if (loaded != control->telemetry.loaded && control->grasping.stage >= GRASP_OPENING) {
        grasp_load(control, loaded);
    } else if (loaded != control->telemetry.loaded) {
        load(control, loaded);
        control->guards.levelling = LEVELLING_TIME;
    }
    /* A jog to nowhere stands the reference upright; feedback then sees to the cup itself. */
    if (gripped && !control->plan &&
        vec3_angle(control->tracking.report.reference_axis, VEC3_UP) > CROOKED)
        control_command(control, &(struct command){.kind = COMMAND_JOG});
    return control->jaws;
}

static void take_over(struct control *control, const struct sensors *in)
{
    struct sensors held = *in;
    for (int j = 0; j < control->setup.rig.robot.joint_count; j++)
        if (!(fabs(held.joints[j].held_goal - held.joints[j].angle) <= HELD_GOAL_REACH))
            held.joints[j].held_goal = held.joints[j].angle;
    control->reference.joints = tracking_take_over(&control->tracking, &control->setup, &held);
    control->handover = (struct handover){0};
    control->blocked = 0;
    guards_begin(&control->guards, in, &control->reference.joints, control->now);
    control_happen(control, EVENT_ENGAGED);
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
    for (int j = 0; j < control->setup.rig.robot.joint_count; j++) {
        const struct joint_reading *reading = &in->joints[j];
        const struct link *link = &control->setup.rig.robot.links[j];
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
        control_latch(control, EVENT_LOST, fault);
    else if (engaged)
        take_over(control, in);
}

static void estimate(struct control *control, const struct sensors *in, const struct breach *breach)
{
    struct sensors sifted;
    if (breach->ignored) {
        sifted = *in;
        for (int j = 0; j < control->setup.rig.robot.joint_count; j++)
            sifted.joints[j].fresh = in->joints[j].fresh && !(breach->ignored & (1U << j));
        in = &sifted;
    }
    tracking_estimate(&control->tracking, &control->setup, in, breach->trust, control->now);
}

/* Estimates the cup from the readings that the guards pass. They rest while no goals are sent. */
static struct breach observe(struct control *control, const struct sensors *in, double dt)
{
    const struct control_setup *setup = &control->setup;
    const double period = 1 / setup->rig.rate;
    struct breach breach = {
        .trust = {setup->settings.guards.trust_imu, robot_all_joints(&setup->rig.robot)}};
    const struct guard_view view = {&setup->settings.guards,
                                    &setup->rig,
                                    &setup->payload,
                                    in,
                                    &control->reference.joints,
                                    &control->tracking,
                                    control->now,
                                    period,
                                    .gap = dt,
                                    .dt = lesser(dt, 1.25 * period),
                                    .loaded =
                                        control->telemetry.loaded && control->jaws == JAWS_LEAVE,
                                    .moving = rig_state_moves(control->telemetry.state),
                                    .grasping = control->grasping.action != ACTION_NONE,
                                    .breach = &breach};
    if (control->driving)
        guards_check_readings(&control->guards, &view);
    estimate(control, in, &breach);
    if (control->driving)
        guards_check_estimate(&control->guards, &view);
    return breach;
}

/* A blocked joint's goal goes to where it is, so that it neither strains nor leaps once freed. */
static void give_way(struct control *control, const struct sensors *in, unsigned blocked)
{
    const struct robot *robot = &control->setup.rig.robot;
    for (int j = 0; j < robot->joint_count; j++)
        if (blocked & ~control->blocked & (1U << j))
            control->yielded[j] =
                clamp(in->joints[j].angle - control->tracking.controller_state.sag[j],
                      robot->links[j].lower, robot->links[j].upper);
    control->blocked |= blocked;
}

/* Acts on what was found, and says what the servos are to be told. */
static enum torque supervise(struct control *control, const struct sensors *in,
                             const struct breach *breach)
{
    control->torque_on = true;
    for (int j = 0; j < control->setup.rig.robot.joint_count; j++)
        control->torque_on = control->torque_on && in->joints[j].torque_on;
    control->warning = breach->fault;
    if (breach->remedy != REMEDY_NONE && !control->setup.settings.guards.passive) {
        control_latch(control, breach->remedy == REMEDY_BRAKE ? EVENT_FAULT : EVENT_LOST,
                      breach->fault);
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

static bool is_steered(enum rig_state state)
{
    return state == STATE_JOGGING || state == STATE_FOLLOWING;
}

static void advance(struct control *control, double dt)
{
    if (is_steered(control->telemetry.state))
        follower_heed(&control->reference.follower, control->tracking.estimate.bound.risk, dt);
    if (rig_state_moves(control->telemetry.state) &&
        !reference_advance(&control->reference, dt * (1 - control->grasping.paused)))
        control_happen(control, EVENT_ARRIVED);
    struct joint_state *joints = &control->reference.joints;
    grasp_pace(&control->grasping, joints);
    for (int j = 0; control->blocked >> j; j++)
        if (control->blocked & (1U << j)) {
            joints->angle[j] = control->yielded[j];
            joints->speed[j] = joints->accel[j] = 0;
        }
}

/* Once there is a fault, any reading may be its cause: nothing more is learned from them. */
static void drive(struct control *control, struct trust trust, struct goals *goals)
{
    const struct fault *fault = &control->telemetry.fault;
    const struct robot *robot = &control->setup.rig.robot;
    const struct joint_state *want = &control->reference.joints;
    /* Feedback that is not in charge would only wind up. */
    const bool frozen = fault->cause != FAULT_NONE || control->telemetry.steered;
    if (fault->cause != FAULT_NONE && fault->joint >= 0)
        trust.joints &= ~(1U << fault->joint);
    goals->joints = tracking_goals(&control->tracking, &control->setup, want, trust, frozen);
    const int lost = handover_mend(&control->handover, robot, want, &goals->joints);
    if (lost >= 0)
        control_latch(control, EVENT_FAULT,
                      (struct fault){FAULT_CONTROLLER, lost, control->now, 0});
    handover_fade(&control->handover, robot, 1 / control->setup.rig.rate, goals->joints.angle);
}

/*
 * Servos coast through a gap between ticks, so the missed ticks are run now, unsent. After a longer
 * gap the arm has stopped where its coasting ended, and brakes from there. Gives the time left.
 */
static double catch_up(struct control *control, double dt)
{
    const double period = 1 / control->setup.rig.rate;
    if (dt < 1.5 * period || !rig_state_moves(control->telemetry.state))
        return dt;
    const double coasted = lesser(dt, period + COASTING);
    const int missed = (int)lround(coasted / period) - 1;
    for (int i = 0; i < missed; i++) {
        advance(control, period);
        drive(control, (struct trust){0}, &(struct goals){0});
    }
    if (dt > period + STOPPED) {
        reference_halt(&control->reference);
        control_latch(control, EVENT_FAULT, (struct fault){FAULT_DEADLINE, -1, control->now, dt});
    }
    return coasted - missed * period;
}

static void report(struct control *control)
{
    struct telemetry *seen = &control->telemetry;
    seen->steered = false;
    seen->want = control->reference.joints;
    seen->step = control->plan ? control->reference.cursor.step : -1;
    seen->step_time = control->reference.cursor.time - control->reference.cursor.begin;
    seen->target = is_steered(seen->state) ? control->reference.follower.targets.last
                                           : (struct vec3){NAN, NAN, NAN};
    seen->hindrance = control->reference.follower.hindrance;
    seen->moving = control->reference.moving;
    seen->estimate = control->tracking.estimate;
    seen->tracking = control->tracking.report;
    seen->controller = control->tracking.controller_state;
}

struct goals control_tick(struct control *control, const struct sensors *in, double now)
{
    double dt = isnan(control->now) ? 0 : now - control->now;
    control->now = now;

    struct goals goals = {.jaws = follow_jaws(control, in->grip)};
    const double step = catch_up(control, dt);
    struct breach breach = observe(control, in, dt);
    grasp_tick(control, in->grip, dt, &breach);
    goals.torque = supervise(control, in, &breach);
    advance(control, step);
    if (goals.torque == TORQUE_DRIVE)
        drive(control, breach.trust, &goals);
    report(control);
    return goals;
}

void control_steer(struct control *control, const double outside[MAX_JOINTS], struct goals *goals)
{
    const struct rig *rig = &control->setup.rig;
    const size_t size = (size_t)rig->robot.joint_count * sizeof *outside;
    control->telemetry.steered = true;
    memcpy(control->telemetry.outside, outside, size);
    if (goals->torque != TORQUE_DRIVE || control->telemetry.fault.cause != FAULT_NONE)
        return;
    const int refused = handover_take(&control->handover, &rig->robot, 1 / rig->rate, outside);
    if (refused >= 0)
        control_latch(control, EVENT_FAULT,
                      (struct fault){FAULT_CONTROLLER, refused, control->now, outside[refused]});
    else
        memcpy(goals->joints.angle, outside, size);
}
