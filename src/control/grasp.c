#include "control/grasp.h"

#include "control/events.h"
#include "model/standing.h"

#define PAUSE_TIME 0.12   /* for the plan to stop or go on, s */
#define WEIGHT_TIME 0.4   /* for the weight to pass between arm and table, s */
#define AIMED 0.004       /* from the reference, along the table, m */
#define AIM_PATIENCE 2.0  /* a joint that has not come in by now is resting in its play, s */
#define JAWS_PATIENCE 6.0 /* s */
#define EASING_MOST 0.4   /* well short of the way back to the top, s */
#define STILL_PRESSED 0.5 /* the share of the arm's give that stays when it lets go */

static void enter(struct control *control, enum grasp_stage stage)
{
    control->grasping.stage = stage;
    control->grasping.since = control->now;
    if (stage == GRASP_OPENING || stage == GRASP_CLOSING) {
        control->jaws = stage == GRASP_OPENING ? JAWS_OPEN : JAWS_CLOSE;
        control->jaws_sent = false;
    }
}

static void fail(struct control *control, enum fault_cause cause, struct breach *breach)
{
    if (breach->remedy == REMEDY_NONE) {
        breach->remedy = REMEDY_BRAKE;
        breach->fault = (struct fault){cause, -1, control->now, 0};
    }
    enter(control, GRASP_IDLE);
}

static void begin_segment(struct control *control)
{
    static const enum grasp_stage first[ACTIONS] = {[ACTION_AIM] = GRASP_AIMING,
                                                    [ACTION_GRIP] = GRASP_CLOSING,
                                                    [ACTION_RELEASE] = GRASP_UNLOADING,
                                                    [ACTION_FEEL_DOWN] = GRASP_LOWERING,
                                                    [ACTION_PRESS_DOWN] = GRASP_LOWERING};
    struct grasping *grasping = &control->grasping;
    const size_t segment = control->reference.cursor.segment;
    if (segment < grasping->entered || segment >= control->plan->motion.segment_count)
        return;
    grasping->entered = segment + 1;
    grasping->action = control->plan->motion.segments[segment].action;
    grasping->least_lag = grasping->lowest = INFINITY;
    enter(control, first[grasping->action]);
}

/* After a quick move a soft joint sticks short, until feedback has drawn it in. */
static bool is_aimed(const struct control *control)
{
    const struct tracking *tracking = &control->tracking;
    const struct vec3 miss =
        vec3_sub(tracking->estimate.cup.position, tracking->report.reference_position);
    return hypot(miss.x, miss.y) < AIMED || control->now - control->grasping.since > AIM_PATIENCE;
}

/*
 * How much further the cup has fallen behind the reference than it ever was on its way down, m.
 * One that hung low merely waits for the reference to pass, so that does not count. Nor does a
 * rise, as when a joint's friction turns round: a table lifts nothing.
 */
static double held_back(struct control *control)
{
    const struct tracking *tracking = &control->tracking;
    struct grasping *grasping = &control->grasping;
    grasping->lowest = lesser(tracking->estimate.cup.position.z, grasping->lowest);
    const double lag = grasping->lowest - tracking->report.reference_position.z;
    grasping->least_lag = clamp(lag, 0, grasping->least_lag);
    return lag - grasping->least_lag;
}

/* How far the cursor is past the middle of its segment, which is the bottom of the dip, s. */
static double past_bottom(const struct control *control)
{
    const struct plan_knots *motion = &control->plan->motion;
    const struct plan_cursor *cursor = &control->reference.cursor;
    const struct knot_segment *dip = &motion->segments[cursor->segment];
    return cursor->time - cursor->begin - motion->knots[dip->first + dip->count - 1].time / 2;
}

/* A stiff arm feels nothing: it goes to the bottom, and the cup slides in the jaws. */
static void lower(struct control *control, struct breach *breach)
{
    const bool feels = control->grasping.action == ACTION_FEEL_DOWN;
    const double past = past_bottom(control);
    if (feels && held_back(control) > TOUCH_GIVE)
        enter(control, GRASP_TURNING);
    else if (feels && past > PAUSE_TIME)
        fail(control, FAULT_NO_TABLE, breach);
    else if (!feels && past > -PAUSE_TIME / 2)
        enter(control, GRASP_UNLOADING);
}

/* The dip is symmetric, so the same pose comes again on the way up. */
static void turn_back(struct control *control)
{
    control->reference.cursor.time -= 2 * lesser(past_bottom(control), 0);
    enter(control, GRASP_EASING);
}

static void await_jaws(struct control *control, enum grip grip, struct breach *breach)
{
    const struct grasping *grasping = &control->grasping;
    const bool done = control->jaws == JAWS_LEAVE;
    if (done && grasping->stage == GRASP_CLOSING && grip != GRIP_HOLDING)
        fail(control, FAULT_MISSED_GRIP, breach);
    else if (done)
        enter(control, GRASP_IDLE);
    else if (control->now - grasping->since > JAWS_PATIENCE)
        fail(control, FAULT_JAWS, breach);
}

static void step_stage(struct control *control, enum grip grip, struct breach *breach)
{
    const struct grasping *grasping = &control->grasping;
    const bool loaded = control->telemetry.loaded;
    switch (grasping->stage) {
    case GRASP_IDLE:
        break;
    case GRASP_AIMING:
        if (is_aimed(control))
            enter(control, GRASP_IDLE);
        break;
    case GRASP_LOWERING:
        lower(control, breach);
        break;
    case GRASP_TURNING:
        if (grasping->paused == 1)
            turn_back(control);
        break;
    case GRASP_EASING:
        if (held_back(control) < STILL_PRESSED * TOUCH_GIVE ||
            control->now - grasping->since > EASING_MOST)
            enter(control, GRASP_UNLOADING);
        break;
    case GRASP_UNLOADING:
        if (!loaded || grasping->unborne == 1)
            enter(control, GRASP_OPENING);
        break;
    case GRASP_OPENING:
    case GRASP_CLOSING:
        await_jaws(control, grip, breach);
        break;
    }
}

static double toward(double value, bool up, double change)
{
    return clamp(value + (up ? change : -change), 0, 1);
}

/* The feed-forward takes the weight by degrees, as the table gives it up, and the same way back. */
static void shift_weight(struct control *control, double dt)
{
    struct grasping *grasping = &control->grasping;
    const bool sheds = grasping->stage == GRASP_UNLOADING || control->jaws == JAWS_OPEN;
    const double before = grasping->unborne;
    if (!control->telemetry.loaded || (before == 0 && grasping->stage != GRASP_UNLOADING))
        return;
    grasping->unborne = toward(before, sheds, dt / WEIGHT_TIME);
    rig_bear(&control->setup.rig, &control->setup.payload, 1 - grasping->unborne);
}

void grasp_tick(struct control *control, enum grip grip, double dt, struct breach *breach)
{
    struct grasping *grasping = &control->grasping;
    if (control->plan) {
        begin_segment(control);
        step_stage(control, grip, breach);
        const bool waits = grasping->stage == GRASP_AIMING || grasping->stage == GRASP_TURNING ||
                           grasping->stage >= GRASP_UNLOADING;
        grasping->paused = toward(grasping->paused, waits, dt / PAUSE_TIME);
    } else {
        *grasping = (struct grasping){.unborne = grasping->unborne};
    }
    shift_weight(control, dt);
}

void grasp_load(struct control *control, bool loaded)
{
    struct control_setup *setup = &control->setup;
    control->telemetry.loaded = loaded;
    control->grasping.unborne = loaded;
    rig_hold(&setup->rig, &setup->payload, loaded);
    rig_bear(&setup->rig, &setup->payload, 0);
    estimator_configure(&control->tracking.estimator, &setup->rig, &setup->payload, loaded);
}

void grasp_pace(const struct grasping *grasping, struct joint_state *joints)
{
    const double pace = 1 - grasping->paused;
    for (int j = 0; pace < 1 && j < MAX_JOINTS; j++) {
        joints->speed[j] *= pace;
        joints->accel[j] *= square(pace);
    }
}
