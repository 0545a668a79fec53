/* The guards on each joint: whether it answers, follows, keeps its bounds and is healthy. */
#include "control/guards/check.h"

#define PACE_MEMORY 0.15  /* for which a soft joint may still be catching up, s */
#define SPEED_WINDOW 0.03 /* over which a speed is measured, s */
#define SPEED_MARGIN 0.5  /* for encoder steps and rattle, rad/s */
#define DOUBT_MEMORY 0.04 /* of the means of noise and of missing readings, s */
#define MISSING_MOST 0.3  /* share of readings, beyond which the rest give a poor estimate */
#define OLD 0.025 /* beyond 2.5 periods, the age at which a reading would upset feedback, s */
#define BEND (0.75 * DEGREE) /* of a blocked servo's gears at its full torque */
#define RESTING 0.01         /* a slower reference has come to rest, rad/s */
#define STALLED_LOAD 0.8     /* no servo carries this much for long unless it is blocked */

/* How far a healthy joint may be from its reference, on account of lag, play and feedback, rad. */
static double slack(const struct guard_view *view, const struct joint_watch *watch, int j)
{
    double age = greater(view->now - view->in->joints[j].time, 0);
    double play = view->limits->play[j] + fabs(view->tracking->controller_state.aim[j]);
    return play + (view->limits->lag[j] + 2 * view->period + age) * watch->pace;
}

/* How far the reference has gone since the angle last moved by more than `jitter`, rad. */
static double unanswered(struct last_change *still, double angle, double reference, double jitter)
{
    if (fabs(angle - still->angle) > jitter)
        *still = (struct last_change){angle, reference};
    return fabs(reference - still->reference);
}

/* What a sound reading may do, or fail to do, through rounding and rattle alone, rad. */
static double rattle_of(const struct guard_view *view, int j)
{
    const struct rig *rig = view->rig;
    double steps = rig->exact ? 0 : 3 * rig->robot.servos[j].resolution;
    return greater(steps + view->limits->play[j] / 2, 0.15 * DEGREE);
}

/*
 * Whether a reading is further from the last one believed than the joint could have turned. It may
 * hurry towards its reference. While in doubt, it is taken to move as its reference does.
 */
static bool has_leapt(const struct guard_view *view, struct joint_watch *watch, int j, double want)
{
    const struct joint_reading *reading = &view->in->joints[j];
    double change = reading->angle - watch->believed.angle, rattle = rattle_of(view, j);
    bool towards = change * (want - watch->believed.angle) > 0;
    double speed = towards ? 2 * view->rig->robot.limits.speed[j] : watch->pace + SPEED_MARGIN;
    double elapsed = greater(reading->time - watch->read_time, view->period);
    /* The hand is light enough to be thrown across all of its play between two readings. */
    const double thrown = j == view->rig->robot.joint_count - 1 ? view->limits->play[j] / 2 : 0;
    bool leapt = !(fabs(change) <= rattle + thrown + speed * elapsed);
    leapt = leapt && !(fabs(reading->angle - want) < 2 * rattle && watch->leaping > 0);
    watch->believed.angle += leapt ? want - watch->believed.reference : change;
    watch->believed.reference = want;
    watch->read_time = reading->time;
    if (persists(view, &watch->leaping, leapt, PATIENCE))
        found(view, REMEDY_BRAKE, FAULT_JOINT_LEAP, j, fabs(change));
    return leapt;
}

/* Whether the readings zigzag about the reference more than rounding and timing can explain. */
static bool is_noisy(const struct guard_view *view, struct joint_watch *watch, int j, double want)
{
    const struct joint_reading *reading = &view->in->joints[j];
    const struct robot *robot = &view->rig->robot;
    const double period = view->period;
    const double expected = 1.5 * robot->servos[j].resolution + 0.001 +
                            period * (0.05 * watch->pace + 0.2 * robot->limits.accel[j] * period);
    const double error = reading->angle + view->want->speed[j] * (view->now - reading->time) - want;
    const double change = error - watch->error;
    watch->error = error;
    double zigzag = lesser(fabs(change - watch->change), 4 * expected);
    watch->zigzag += (zigzag - watch->zigzag) * period / (period + DOUBT_MEMORY);
    watch->change = change;
    return watch->zigzag > expected;
}

/*
 * A blocked joint and a frozen encoder read alike. The gyro tells them apart: what it feels about
 * the joint's axis, less what the other joints are to do, is that joint's true speed.
 */
static void witness(const struct guard_view *view, struct joint_watch *watch, int j)
{
    const struct estimator *estimator = &view->tracking->estimator;
    if (!estimator_has_imu(estimator, view->rig, view->now)) {
        watch->asked = watch->turned = 0;
        return;
    }
    struct joint_state others = *view->want; /* their readings may be frozen too */
    others.speed[j] = 0;
    struct robot_frames frames;
    robot_place(&view->rig->robot, others.angle, &frames);
    struct vec3 felt = mat3_apply(mat3_multiply(frames.cup.rotation, estimator->imu.rotation),
                                  estimator->attitude.rate);
    struct vec3 own = vec3_sub(felt, robot_motion(&frames, &others).spin);
    watch->turned += vec3_dot(own, frames.links[j].rotation.z) * view->dt;
    watch->asked += view->want->speed[j] * view->dt;
}

static bool is_unfelt(const struct joint_watch *watch)
{
    return fabs(watch->turned) < 0.3 * fabs(watch->asked);
}

/*
 * Unless it is shown to be blocked, the joint is taken to turn, and brakes with the others. If one
 * of those turns behind a standing reading, the fault is in the readings.
 */
static void report_stuck(const struct guard_view *view, struct joint_watch *watch, int j,
                         double travel)
{
    bool unfelt = fabs(watch->asked) > BEND;
    for (const struct joint_watch *any = watch - j; any < watch - j + MAX_JOINTS; any++)
        unfelt = unfelt && (is_unfelt(any) || fabs(any->asked) <= BEND);
    bool strains = !view->moving && fabsf(view->in->joints[j].load) > STALLED_LOAD;
    bool blocked = persists(view, &watch->straining, strains, HEALTH_PATIENCE) || unfelt;
    view->breach->blocked |= (unsigned)blocked << j;
    found(view, REMEDY_BRAKE, blocked ? FAULT_JAM : FAULT_JOINT_FROZEN, j, travel);
}

/* Whether a reading keeps changing as its reference does. */
static bool joint_turns(const struct guard_view *view, struct joint_watch *watch, int j,
                        double allowed)
{
    double angle = view->in->joints[j].angle, want = view->tracking->report.reference_angle[j];
    double give = view->rig->exact ? 0 : view->limits->play[j] + BEND;
    if (angle != watch->read.angle)
        watch->stride = fabs(angle - watch->read.angle);
    double before = watch->near.angle;
    double still = unanswered(&watch->read, angle, want, 0);
    double near = unanswered(&watch->near, angle, want, give);
    if (watch->near.angle != before) {
        watch->asked = watch->turned = 0;
        watch->load = greater(fabsf(view->in->joints[j].load), 0);
    } else if (near > give + BEND || still > BEND) {
        witness(view, watch, j);
    }
    double travel = greater(still, near - give);
    /* Gears stick the harder for the load that they carry. */
    if (travel > view->limits->stuck * (1 + watch->load) + allowed) {
        report_stuck(view, watch, j, travel);
        return false;
    }
    /* A joint may be slow to set off, but one that was striding along does not stop dead. */
    bool striding = watch->stride > 1.5 * greater(view->rig->robot.servos[j].resolution, 0.001);
    /* One that stuck on arriving needs its feedback, unless that has wound up to no effect. */
    bool rests = watch->pace < RESTING &&
                 fabs(view->tracking->controller_state.sag[j]) < view->limits->following;
    return view->rig->exact || rests || still <= rattle_of(view, j) * (striding ? 0.2 : 1);
}

static void check_range_and_speed(const struct guard_view *view, struct joint_watch *watch, int j)
{
    const struct link *link = &view->rig->robot.links[j];
    const struct joint_reading *reading = &view->in->joints[j];
    double angle = reading->angle;
    bool outside = exceeds(angle - clamp(angle, link->lower, link->upper), view->limits->range);
    if (persists(view, &watch->outside, outside, PATIENCE))
        found(view, REMEDY_BRAKE, FAULT_RANGE, j, angle);

    /* An angle that has not changed may be an old one, so the measurement goes on. */
    double elapsed = reading->time - watch->mark_time;
    if (elapsed < SPEED_WINDOW || angle == watch->mark_angle)
        return;
    double speed = fabs(angle - watch->mark_angle) / elapsed;
    bool fast = speed > view->limits->speed * view->rig->robot.limits.speed[j] + SPEED_MARGIN;
    watch->fast = fast ? watch->fast + 1 : 0;
    watch->mark_angle = angle;
    watch->mark_time = reading->time;
    if (watch->fast >= 2)
        found(view, REMEDY_BRAKE, FAULT_SPEED, j, speed);
}

/* Whether a current reading is where it should be. */
static bool joint_follows(const struct guard_view *view, struct joint_watch *watch, int j)
{
    double angle = view->in->joints[j].angle, want = view->tracking->report.reference_angle[j];
    double allowed = slack(view, watch, j);
    bool noisy = is_noisy(view, watch, j, want);
    bool turns = joint_turns(view, watch, j, allowed);
    bool astray = exceeds(angle - want, view->limits->following + allowed);
    if (persists(view, &watch->astray, astray, PATIENCE))
        found(view, REMEDY_BRAKE, FAULT_FOLLOWING, j, fabs(angle - want));
    if (has_leapt(view, watch, j, want))
        view->breach->ignored |= 1U << j;
    else
        check_range_and_speed(view, watch, j);
    return turns && !noisy && watch->astray == 0 && watch->leaping == 0;
}

static bool joint_answers(const struct guard_view *view, struct guards *guards, int j)
{
    struct joint_watch *watch = &guards->joints[j];
    const struct joint_reading *reading = &view->in->joints[j];
    double timeout = view->limits->silence + 3 * view->period;
    bool current = reading->fresh && view->now - reading->time <= 2.5 * view->period + OLD;
    watch->silent = current ? 0 : watch->silent + view->dt;
    if (watch->silent <= timeout)
        return current;
    bool alone = false;
    for (int k = 0; k < view->rig->robot.joint_count; k++)
        alone = alone || guards->joints[k].silent < timeout / 2;
    found(view, REMEDY_BRAKE, alone ? FAULT_JOINT_SILENT : FAULT_ARM_SILENT, alone ? j : -1,
          watch->silent);
    return false;
}

static void check_health(const struct guard_view *view, struct joint_watch *watch, int j)
{
    const struct joint_reading *reading = &view->in->joints[j];
    bool deaf = reading->alarms & (ALARM_RESTARTED | ALARM_WATCHDOG);
    if (persists(view, &watch->limp, deaf || !reading->torque_on, 0))
        found(view, REMEDY_ABANDON, reading->alarms ? FAULT_ALARM : FAULT_LIMP, j, reading->alarms);

    double nominal = view->rig->robot.servos[j].voltage;
    bool supply = nominal > 0 && (reading->voltage < view->limits->voltage_low * nominal ||
                                  reading->voltage > view->limits->voltage_high * nominal);
    bool hot = reading->temperature > view->limits->temperature;
    if (!persists(view, &watch->unhealthy, supply || hot || reading->alarms, HEALTH_PATIENCE))
        return;
    if (supply)
        found(view, REMEDY_BRAKE, FAULT_VOLTAGE, j, reading->voltage);
    else if (hot)
        found(view, REMEDY_BRAKE, FAULT_TEMPERATURE, j, reading->temperature);
    else
        found(view, REMEDY_BRAKE, FAULT_ALARM, j, reading->alarms);
}

void guards_check_joints(struct guards *guards, const struct guard_view *view)
{
    double kept = greater(1 - view->dt / PACE_MEMORY, 0);
    double share = view->dt / (view->dt + DOUBT_MEMORY);
    for (int j = 0; j < view->rig->robot.joint_count; j++) {
        struct joint_watch *watch = &guards->joints[j];
        watch->pace = greater(fabs(view->want->speed[j]), watch->pace * kept);
        check_health(view, watch, j);
        if (joint_answers(view, guards, j))
            watch->doubted = !joint_follows(view, watch, j);
        else if (view->in->joints[j].fresh)
            view->breach->ignored |= 1U << j;
        watch->missing += ((watch->silent > 0) - watch->missing) * share;
        if (watch->doubted || watch->missing > MISSING_MOST)
            view->breach->trust.joints &= ~(1U << j);
    }
}
