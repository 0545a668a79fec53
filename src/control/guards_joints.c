/* The guards on each joint: whether it answers, follows, keeps its bounds and is healthy. */
#include "control/guard_check.h"

#define PACE_MEMORY 0.15  /* for which a soft joint may still be catching up, s */
#define SPEED_WINDOW 0.03 /* over which a speed is measured, s */
#define SPEED_MARGIN 0.5  /* for encoder steps and rattle, rad/s */
#define MISS_MEMORY 0.05  /* s */
#define MISSING_MOST 0.3  /* share of readings, beyond which the rest give a poor estimate */
#define NOISE_MEMORY 0.03 /* s */
#define OLD 0.025 /* beyond 2.5 periods, the age at which a reading would upset feedback, s */

/* How far a healthy joint may be from its reference, on account of lag, play and feedback, rad. */
static double slack(const struct check *check, const struct joint_watch *watch, int j)
{
    const struct guard_view *view = check->view;
    const struct servo *servo = &view->rig->robot.servos[j];
    double lag = 2 * check->period + greater(view->now - view->in->joints[j].time, 0), play = 0;
    if (!view->rig->exact) {
        lag += servo->delay + servo->damping / servo->stiffness;
        play = servo->backlash;
    }
    if (j >= JOINTS - 2) {
        const struct tracking_report *report = &view->tracking->report;
        int k = j - (JOINTS - 2);
        play += fabs(report->p[k] + report->i[k] + report->d[k]);
    }
    return play + lag * watch->pace;
}

/* How far the reference has gone since the angle last moved by more than `jitter`, rad. */
static double unanswered(struct last_change *still, double angle, double reference, double jitter)
{
    if (fabs(angle - still->angle) > jitter)
        *still = (struct last_change){angle, reference};
    return fabs(reference - still->reference);
}

/* How far a shaft may move although its motor is blocked, rad. */
static double give_of(const struct servo *servo)
{
    return 1.5 * servo->resolution + servo->backlash + servo->stall_torque / servo->gear_stiffness;
}

/* What a sound reading may do, or fail to do, through rounding and rattle alone, rad. */
static double rattle_of(const struct rig *rig, int j)
{
    return greater(
        rig->exact ? 0 : 3 * rig->robot.servos[j].resolution + rig->robot.servos[j].backlash / 2,
        0.5 * DEGREE);
}

/*
 * Whether a reading is further from the last one believed than the joint could have turned. It may
 * hurry towards its reference. While in doubt, it is taken to move as its reference does.
 */
static bool has_leapt(const struct check *check, struct joint_watch *watch, int j, double want)
{
    const struct rig *rig = check->view->rig;
    const struct joint_reading *reading = &check->view->in->joints[j];
    double change = reading->angle - watch->believed.angle;
    bool towards = change * (want - watch->believed.angle) > 0;
    double speed = towards ? 2 * rig->robot.limits.speed[j] : watch->pace + SPEED_MARGIN;
    double elapsed = greater(reading->time - watch->read_time, check->period);
    bool leapt = !(fabs(change) <= rattle_of(rig, j) + speed * elapsed);
    leapt = leapt && !(fabs(reading->angle - want) < 2 * rattle_of(rig, j) && watch->leaping > 0);
    watch->believed.angle += leapt ? want - watch->believed.reference : change;
    watch->believed.reference = want;
    watch->read_time = reading->time;
    if (persists(check, &watch->leaping, leapt, PATIENCE))
        found(check, REMEDY_BRAKE, FAULT_JOINT_LEAP, j, fabs(change));
    return leapt;
}

/* Whether the readings zigzag more than rounding and the joint's acceleration can explain. */
static bool is_noisy(const struct check *check, struct joint_watch *watch, int j, double change)
{
    const struct rig *rig = check->view->rig;
    double period = check->period;
    double expected = 4 * rig->robot.servos[j].resolution + 0.003 +
                      period * (watch->pace / 2 + 2 * rig->robot.limits.accel[j] * period);
    double zigzag = lesser(fabs(change - watch->change), 4 * expected);
    watch->zigzag += (zigzag - watch->zigzag) * period / (period + NOISE_MEMORY);
    watch->change = change;
    return watch->zigzag > expected;
}

/* Whether a current reading is where it should be. */
static bool joint_follows(const struct check *check, struct joint_watch *watch, int j)
{
    const struct guard_view *view = check->view;
    double angle = view->in->joints[j].angle, want = view->tracking->report.reference_angle[j];
    double allowed = slack(check, watch, j);
    double give = view->rig->exact ? 0 : give_of(&view->rig->robot.servos[j]);
    double real = unanswered(&watch->real, view->in->guard_angle[j], want, give);
    bool noisy = is_noisy(check, watch, j, angle - watch->read.angle);
    if (angle != watch->read.angle)
        watch->stride = fabs(angle - watch->read.angle);
    double read = unanswered(&watch->read, angle, want, 0);
    if (real > check->limits->stuck + allowed + give) {
        check->breach->blocked |= 1U << j;
        found(check, REMEDY_HALT, FAULT_JAM, j, real);
    }
    bool frozen = read > check->limits->stuck + allowed;
    if (frozen && angle != view->in->guard_angle[j])
        found(check, REMEDY_BRAKE, FAULT_JOINT_FROZEN, j, read);
    bool astray = exceeds(angle - want, check->limits->following + allowed);
    if (persists(check, &watch->astray, astray, PATIENCE))
        found(check, REMEDY_BRAKE, FAULT_FOLLOWING, j, fabs(angle - want));
    if (has_leapt(check, watch, j, want))
        check->breach->ignored |= 1U << j;
    /* A joint may be slow to set off, but one that was striding along does not stop dead. */
    bool striding = watch->stride > 1.5 * greater(view->rig->robot.servos[j].resolution, 0.001);
    bool lagging = !view->rig->exact && read > rattle_of(view->rig, j) * (striding ? 0.2 : 1);
    return !frozen && !lagging && !noisy && watch->astray == 0 && watch->leaping == 0;
}

static bool joint_answers(const struct check *check, struct guards *guards, int j)
{
    struct joint_watch *watch = &guards->joints[j];
    const struct joint_reading *reading = &check->view->in->joints[j];
    double timeout = check->limits->silence + 3 * check->period;
    bool current = reading->fresh && check->view->now - reading->time <= 2.5 * check->period + OLD;
    watch->silent = current ? 0 : watch->silent + check->dt;
    if (watch->silent <= timeout)
        return current;
    bool alone = false;
    for (int k = 0; k < JOINTS; k++)
        alone = alone || guards->joints[k].silent < timeout / 2;
    found(check, REMEDY_BRAKE, alone ? FAULT_JOINT_SILENT : FAULT_ARM_SILENT, alone ? j : -1,
          watch->silent);
    return false;
}

/* These two read the angle from before any injected fault. */
static void check_range_and_speed(const struct check *check, struct joint_watch *watch, int j)
{
    const struct guard_view *view = check->view;
    const struct link *link = &view->rig->robot.links[j];
    double angle = view->in->guard_angle[j];
    bool outside = exceeds(angle - clamp(angle, link->lower, link->upper), check->limits->range);
    if (persists(check, &watch->outside, outside, PATIENCE))
        found(check, REMEDY_BRAKE, FAULT_RANGE, j, angle);

    /* An angle that has not changed may be an old one, so the measurement goes on. */
    double elapsed = view->now - watch->mark_time;
    if (elapsed < SPEED_WINDOW || angle == watch->mark_angle)
        return;
    double speed = fabs(angle - watch->mark_angle) / elapsed;
    bool fast = speed > check->limits->speed * view->rig->robot.limits.speed[j] + SPEED_MARGIN;
    watch->fast = fast ? watch->fast + 1 : 0;
    watch->mark_angle = angle;
    watch->mark_time = view->now;
    if (watch->fast >= 2)
        found(check, REMEDY_BRAKE, FAULT_SPEED, j, speed);
}

static void check_health(const struct check *check, struct joint_watch *watch, int j)
{
    const struct joint_reading *reading = &check->view->in->joints[j];
    bool deaf = reading->alarms & (ALARM_RESTARTED | ALARM_WATCHDOG);
    if (persists(check, &watch->limp, deaf || !reading->torque_on, 0))
        found(check, REMEDY_ABANDON, reading->alarms ? FAULT_ALARM : FAULT_LIMP, j,
              reading->alarms);

    double nominal = check->view->rig->robot.servos[j].voltage;
    bool supply = nominal > 0 && (reading->voltage < check->limits->voltage_low * nominal ||
                                  reading->voltage > check->limits->voltage_high * nominal);
    bool hot = reading->temperature > check->limits->temperature;
    if (!persists(check, &watch->unhealthy, supply || hot || reading->alarms, HEALTH_PATIENCE))
        return;
    if (supply)
        found(check, REMEDY_BRAKE, FAULT_VOLTAGE, j, reading->voltage);
    else if (hot)
        found(check, REMEDY_BRAKE, FAULT_TEMPERATURE, j, reading->temperature);
    else
        found(check, REMEDY_BRAKE, FAULT_ALARM, j, reading->alarms);
}

void guards_check_joints(struct guards *guards, const struct check *check)
{
    double kept = greater(1 - check->dt / PACE_MEMORY, 0);
    for (int j = 0; j < JOINTS; j++) {
        struct joint_watch *watch = &guards->joints[j];
        watch->pace = greater(fabs(check->view->want->speed[j]), watch->pace * kept);
        check_health(check, watch, j);
        check_range_and_speed(check, watch, j);
        if (joint_answers(check, guards, j))
            watch->doubted = !joint_follows(check, watch, j);
        else if (check->view->in->joints[j].fresh)
            check->breach->ignored |= 1U << j;
        watch->missing +=
            ((watch->silent > 0) - watch->missing) * check->dt / (check->dt + MISS_MEMORY);
        if (watch->doubted || watch->missing > MISSING_MOST)
            check->breach->trust.joints &= ~(1U << j);
    }
}
