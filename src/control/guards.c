#include "control/guards.h"

#define PATIENCE 0.02         /* with a reading that is out of bounds, s */
#define HEALTH_PATIENCE 0.1   /* with a servo's report on itself, which is prone to glitches, s */
#define LEAK 0.2              /* of a counter, for each second that all is well, s */
#define PACE_MEMORY 0.15      /* for which a soft joint may still be catching up, s */
#define SPEED_WINDOW 0.03     /* over which a speed is measured, s */
#define SPEED_MARGIN 0.5      /* for encoder steps and rattle, rad/s */
enum { FROZEN_SAMPLES = 16 }; /* a quiet IMU repeats a sample now and then, but not this often */

/* One tick's checking. */
struct check {
    const struct guard_view *view;
    const struct guard_settings *limits;
    struct breach *breach;
    double period; /* s */
    double dt;     /* counted against a device, which is not to blame for a late tick, s */
};

static struct check check_begin(const struct guard_view *view, struct breach *breach)
{
    double period = 1 / view->rig->rate;
    return (struct check){view, view->limits, breach, period, lesser(view->dt, 1.25 * period)};
}

static void found(const struct check *check, enum remedy remedy, enum fault_cause cause, int joint,
                  double value)
{
    struct breach *breach = check->breach;
    if (breach->remedy == REMEDY_NONE)
        breach->fault = (struct fault){cause, joint, check->view->now, value};
    if (remedy > breach->remedy)
        breach->remedy = remedy;
}

/* The leaky counter. At any rate it takes at least two ticks to fill. */
static bool persists(const struct check *check, double *counter, bool wrong, double patience)
{
    if (!wrong) {
        *counter = greater(*counter - LEAK * check->dt, 0);
        return false;
    }
    *counter += check->dt;
    return *counter > greater(patience, 1.5 * check->period);
}

/* True of NaN too, unless the guard is off. */
static bool exceeds(double value, double limit)
{
    return !(fabs(value) <= limit) && limit < INFINITY;
}

/* ---- Joints ---- */

/* How far a healthy joint may be from its reference, on account of lag, play and feedback, rad. */
static double slack(const struct check *check, const struct joint_watch *watch, int j)
{
    const struct guard_view *view = check->view;
    const struct servo *servo = &view->rig->servos[j];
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

/* Whether a current reading is where it should be. */
static bool joint_follows(const struct check *check, struct joint_watch *watch, int j)
{
    const struct guard_view *view = check->view;
    double angle = view->in->joints[j].angle, want = view->tracking->report.reference_angle[j];
    double allowed = slack(check, watch, j);
    double give = view->rig->exact ? 0 : give_of(&view->rig->servos[j]);
    double real = unanswered(&watch->real, view->in->guard_angle[j], want, give);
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
    return !frozen && watch->astray == 0;
}

static bool joint_answers(const struct check *check, struct guards *guards, int j)
{
    struct joint_watch *watch = &guards->joints[j];
    const struct joint_reading *reading = &check->view->in->joints[j];
    double timeout = check->limits->silence + 3 * check->period;
    bool current = reading->fresh && check->view->now - reading->time <= timeout;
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
    const struct link *link = &view->rig->arm.links[j];
    double angle = view->in->guard_angle[j];
    bool outside = exceeds(angle - clamp(angle, link->lower, link->upper), check->limits->range);
    if (persists(check, &watch->outside, outside, PATIENCE))
        found(check, REMEDY_BRAKE, FAULT_RANGE, j, angle);

    /* An angle that has not changed may be an old one, so the measurement goes on. */
    double elapsed = view->now - watch->mark_time;
    if (elapsed < SPEED_WINDOW || angle == watch->mark_angle)
        return;
    double speed = fabs(angle - watch->mark_angle) / elapsed;
    bool fast = speed > check->limits->speed * view->rig->limits.speed[j] + SPEED_MARGIN;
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

    double nominal = check->view->rig->servos[j].voltage;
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

static void check_joints(const struct check *check, struct guards *guards)
{
    double kept = greater(1 - check->dt / PACE_MEMORY, 0);
    for (int j = 0; j < JOINTS; j++) {
        struct joint_watch *watch = &guards->joints[j];
        watch->pace = greater(fabs(check->view->want->speed[j]), watch->pace * kept);
        check_health(check, watch, j);
        check_range_and_speed(check, watch, j);
        bool doubted =
            joint_answers(check, guards, j) ? !joint_follows(check, watch, j) : watch->astray > 0;
        if (doubted)
            check->breach->trust.joints &= ~(1U << j);
    }
}

/* ---- The IMU, the buses and the loop ---- */

static bool same_vector(struct vec3 a, struct vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* Some gyros read exactly 0 at rest, so only a whole sample that repeats in motion is frozen. */
static void check_imu_frozen(const struct check *check, struct imu_watch *watch)
{
    const struct guard_view *view = check->view;
    for (int i = 0; i < view->in->imu_count; i++) {
        const struct imu_sample *sample = &view->in->imu[i];
        bool same = same_vector(sample->accel, watch->last.accel) &&
                    same_vector(sample->gyro, watch->last.gyro);
        watch->repeats = same ? watch->repeats + (watch->repeats < FROZEN_SAMPLES) : 0;
        watch->last = *sample;
    }
    if (watch->repeats == 0) {
        watch->travel = 0;
        return;
    }
    for (int j = 0; j < JOINTS; j++)
        watch->travel += fabs(view->want->speed[j]) * check->dt;
    if (watch->repeats >= FROZEN_SAMPLES && watch->travel > check->limits->stuck) {
        check->breach->trust.imu = false;
        found(check, REMEDY_BRAKE, FAULT_IMU_FROZEN, -1, watch->travel);
    }
}

static void check_imu(const struct check *check, struct imu_watch *watch)
{
    const struct guard_view *view = check->view;
    const struct sensors *in = view->in;
    double timeout = check->limits->silence + 3 * greater(check->period, 1 / view->rig->imu.rate);
    bool current = in->imu_count > 0 && view->now - in->imu[in->imu_count - 1].time <= timeout;
    watch->silent = current ? 0 : watch->silent + check->dt;
    if (in->imu_count > 0 && !current)
        check->breach->trust.imu = false;
    if (in->buses[DEVICE_IMU].unplugged)
        found(check, REMEDY_BRAKE, FAULT_IMU_UNPLUGGED, -1, 0);
    if (watch->silent > timeout)
        found(check, REMEDY_BRAKE, FAULT_IMU_SILENT, -1, watch->silent);
    check_imu_frozen(check, watch);
}

/* Counts the time's worth of frames lost. It fills more slowly than silence, the plainer cause. */
static void check_frames(const struct check *check, struct guards *guards, enum device device)
{
    const struct rig *rig = check->view->rig;
    double frame = device == DEVICE_ARM ? check->period / JOINTS : 1 / rig->imu.rate;
    double beat = greater(frame, check->period);
    double lost = lesser(check->view->in->buses[device].bad_frames * frame, beat);
    double *counter = &guards->frames[device];
    *counter = greater(*counter + lost - check->limits->bad_frames * check->dt, 0);
    if (*counter > check->limits->silence + 5 * beat)
        found(check, REMEDY_BRAKE, device == DEVICE_ARM ? FAULT_ARM_FRAMES : FAULT_IMU_FRAMES, -1,
              *counter);
}

/* A late tick does no harm to an arm at rest. */
static void check_deadline(const struct check *check, struct guards *guards)
{
    double missed = check->view->moving ? check->view->dt - check->dt : 0;
    guards->missed = greater(guards->missed + missed - LEAK * check->dt, 0);
    if (guards->missed > check->limits->missed)
        found(check, REMEDY_BRAKE, FAULT_DEADLINE, -1, guards->missed);
}

void guards_begin(struct guards *guards, const struct sensors *in, const struct joint_state *want,
                  double now)
{
    *guards = (struct guards){0};
    for (int j = 0; j < JOINTS; j++)
        guards->joints[j] = (struct joint_watch){.read = {in->joints[j].angle, want->angle[j]},
                                                 .real = {in->guard_angle[j], want->angle[j]},
                                                 .mark_angle = in->guard_angle[j],
                                                 .mark_time = now};
}

struct breach guards_check_readings(struct guards *guards, const struct guard_view *view)
{
    struct breach breach = {.trust = {view->limits->trust_imu, ALL_JOINTS}};
    struct check check = check_begin(view, &breach);
    if (view->in->buses[DEVICE_ARM].unplugged)
        found(&check, REMEDY_ABANDON, FAULT_ARM_UNPLUGGED, -1, 0);
    check_deadline(&check, guards);
    check_joints(&check, guards);
    check_frames(&check, guards, DEVICE_ARM);
    if (view->loaded && view->rig->imu.fitted && view->limits->trust_imu) {
        check_imu(&check, &guards->imu);
        check_frames(&check, guards, DEVICE_IMU);
    }
    return breach;
}

/* ---- The cup ---- */

/* A wave outlasts the move that raised it, and must not trip the guard again after a reset. */
static void check_spill(const struct check *check, struct guards *guards)
{
    const struct estimate *estimate = &check->view->tracking->estimate;
    double limit = check->limits->spill_risk;
    if (guards->may_spill && check->view->moving)
        guards->spill_armed = false;
    else if (estimate->envelope * estimate->spill_risk <= limit * estimate->wave &&
             estimate->spill_risk < limit)
        guards->spill_armed = true;
    if (guards->spill_armed && estimate->spill_risk > limit)
        found(check, REMEDY_BRAKE, FAULT_SPILL, -1, estimate->spill_risk);
}

void guards_check_estimate(struct guards *guards, const struct guard_view *view,
                           struct breach *breach)
{
    if (!view->loaded)
        return;
    struct check check = check_begin(view, breach);
    if (persists(&check, &guards->dropped, view->in->grip == GRIP_EMPTY, HEALTH_PATIENCE))
        found(&check, REMEDY_BRAKE, FAULT_GRIP, -1, 0);
    if (guards->levelling > 0) {
        guards->levelling -= check.dt;
        return;
    }
    double apart = view->tracking->estimate.disagreement;
    if (persists(&check, &guards->disagreeing, exceeds(apart, check.limits->disagreement),
                 PATIENCE))
        found(&check, REMEDY_BRAKE, FAULT_DISAGREEMENT, -1, apart);
    double tilt = view->tracking->report.tilt_error;
    if (persists(&check, &guards->tilted, exceeds(tilt, check.limits->tilt), PATIENCE))
        found(&check, REMEDY_BRAKE, FAULT_TILT, -1, tilt);
    check_spill(&check, guards);
}
