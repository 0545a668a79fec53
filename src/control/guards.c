#include "control/guard_check.h"

enum { FROZEN_SAMPLES = 16 }; /* a quiet IMU repeats a sample now and then, but not this often */

#define STALL_LEAST 0.01 /* a shorter gap between ticks does nothing to the cup, s */
#define STALL_BLAME 1.0  /* for which trouble is put down to a stall, s */
#define SHOCK_TIME 0.015 /* the rattle of gears is briefer, s */
#define BLOW 2.0         /* times the limit, which no rattle reaches even for one sample */
#define WALL 0.05 /* about how far the liquid reaches from an axis that the cup spins on, m */
#define TWIST_TIME 0.005 /* at least, over which a change of spin is taken, s */
#define SHOCK_MEMORY 0.1 /* of the mean force that a shock stands out from, s */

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
    for (int j = 0; j < view->rig->robot.joint_count; j++)
        watch->travel += fabs(view->want->speed[j]) * check->dt;
    if (watch->repeats >= FROZEN_SAMPLES && watch->travel > check->limits->stuck) {
        check->breach->trust.imu = false;
        found(check, REMEDY_BRAKE, FAULT_IMU_FROZEN, -1, watch->travel);
    }
}

static struct vec3 smoothed(struct vec3 mean, struct vec3 value, double share)
{
    return vec3_add_scaled(mean, vec3_sub(value, mean), share);
}

/* A knock raises waves too fine for a slow IMU to follow, so it is a fault in itself. */
static void check_shock(const struct check *check, struct imu_watch *watch)
{
    const struct sensors *in = check->view->in;
    double period = 1 / check->view->rig->imu.rate;
    for (int i = 0; i < in->imu_count; i++) {
        bool first = same_vector(watch->mean_force, (struct vec3){0});
        watch->force =
            smoothed(watch->force, in->imu[i].accel, first ? 1 : period / (period + SHOCK_TIME));
        watch->mean_force = smoothed(watch->mean_force, in->imu[i].accel,
                                     first ? 1 : period / (period + SHOCK_MEMORY));
        struct vec3 change = vec3_sub(watch->force, watch->mean_force);
        bool hard = vec3_dot(change, change) > square(check->limits->shock);
        watch->shaken = hard ? watch->shaken + period : greater(watch->shaken - LEAK * period, 0);
        struct vec3 blow = vec3_sub(in->imu[i].accel, watch->mean_force);
        /* A twist about an axis through the IMU shows only in its gyro. */
        struct vec3 twist = vec3_scale(vec3_sub(in->imu[i].gyro, watch->spin),
                                       first ? 0 : WALL / greater(period, TWIST_TIME));
        watch->spin = smoothed(watch->spin, in->imu[i].gyro,
                               first ? 1 : period / greater(period, TWIST_TIME));
        double hardest = greater(vec3_dot(blow, blow), vec3_dot(twist, twist));
        if (watch->shaken > 1.5 * period || hardest > square(BLOW * check->limits->shock))
            found(check, REMEDY_BRAKE, FAULT_SHOCK, -1, sqrt(hardest));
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
    check_shock(check, watch);
}

/* Counts the time's worth of frames lost. It fills more slowly than silence, the plainer cause. */
static void check_frames(const struct check *check, struct guards *guards, enum device device)
{
    const struct rig *rig = check->view->rig;
    double frame =
        device == DEVICE_ARM ? check->period / rig->robot.joint_count : 1 / rig->imu.rate;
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
    if (missed > STALL_LEAST) {
        guards->stall = check->view->dt;
        guards->stalled_at = check->view->now;
    }
}

static void blame_stall(const struct check *check, const struct guards *guards)
{
    if (check->breach->remedy != REMEDY_NONE && guards->stall > 0 &&
        check->view->now - guards->stalled_at < STALL_BLAME)
        found(check, REMEDY_BRAKE, FAULT_DEADLINE, -1, guards->stall);
}

void guard_settings_resolve(struct guard_settings *limits, const struct rig *rig)
{
    for (int j = 0; j < rig->robot.joint_count; j++) {
        const struct servo *servo = &rig->robot.servos[j];
        if (isnan(limits->play[j]))
            limits->play[j] = rig->exact ? 0 : servo->backlash;
        if (isnan(limits->lag[j]))
            limits->lag[j] = rig->exact ? 0 : servo->delay + servo->damping / servo->stiffness;
    }
}

void guard_settings_scale(struct guard_settings *limits, double share)
{
    limits->following *= share;
    limits->stuck *= share;
    limits->tilt *= share;
    limits->spill_risk *= share;
    limits->disagreement *= share;
    limits->shock *= share;
}

void guards_begin(struct guards *guards, const struct sensors *in, const struct joint_state *want,
                  double now)
{
    *guards = (struct guards){0};
    for (int j = 0; j < MAX_JOINTS; j++)
        guards->joints[j] = (struct joint_watch){.read = {in->joints[j].angle, want->angle[j]},
                                                 .near = {in->joints[j].angle, want->angle[j]},
                                                 .believed = {in->joints[j].angle, want->angle[j]},
                                                 .read_time = in->joints[j].time,
                                                 .mark_angle = in->joints[j].angle,
                                                 .mark_time = now};
}

struct breach guards_check_readings(struct guards *guards, const struct guard_view *view)
{
    struct breach breach = {
        .trust = {view->limits->trust_imu, robot_all_joints(&view->rig->robot)}};
    struct check check = check_begin(view, &breach);
    if (view->in->buses[DEVICE_ARM].unplugged)
        found(&check, REMEDY_ABANDON, FAULT_ARM_UNPLUGGED, -1, 0);
    check_deadline(&check, guards);
    guards_check_joints(guards, &check);
    check_frames(&check, guards, DEVICE_ARM);
    if (view->loaded && view->rig->imu.fitted && view->limits->trust_imu) {
        check_imu(&check, &guards->imu);
        check_frames(&check, guards, DEVICE_IMU);
    }
    return breach;
}

/* A wave outlasts the move that raised it, and must not trip the guard again after a reset. */
static void check_spill(const struct check *check, struct guards *guards)
{
    const struct guard_view *view = check->view;
    const struct estimator *estimator = &view->tracking->estimator;
    const struct wave_peak bound = view->tracking->estimate.bound;
    const double limit = check->limits->spill_risk;
    if (guards->may_spill)
        guards->spill_armed = false;
    else if (!guards->spill_armed && bound.risk < limit) {
        const struct wave_peak later = payload_envelope(view->payload, &estimator->observer.waves);
        guards->spill_armed = wave_bound_over(&estimator->bound, view->payload, later).risk < limit;
    }
    if (guards->spill_armed && bound.risk > limit)
        found(check, REMEDY_BRAKE, FAULT_SPILL, view->payload->count > 1 ? bound.risk_vessel : -1,
              bound.risk);
}

static void check_cup(const struct check *check, struct guards *guards)
{
    const struct guard_view *view = check->view;
    if (persists(check, &guards->dropped, view->in->grip == GRIP_EMPTY, HEALTH_PATIENCE))
        found(check, REMEDY_BRAKE, FAULT_GRIP, -1, 0);
    double apart = view->tracking->estimate.disagreement;
    if (persists(check, &guards->disagreeing, exceeds(apart, check->limits->disagreement),
                 PATIENCE))
        found(check, REMEDY_BRAKE, FAULT_DISAGREEMENT, -1, apart);
    if (guards->levelling > 0) {
        guards->levelling -= check->dt;
        return;
    }
    double tilt = view->tracking->report.tilt_error;
    if (persists(check, &guards->tilted, exceeds(tilt, check->limits->tilt), PATIENCE))
        found(check, REMEDY_BRAKE, FAULT_TILT, -1, tilt);
    check_spill(check, guards);
}

void guards_check_estimate(struct guards *guards, const struct guard_view *view,
                           struct breach *breach)
{
    struct check check = check_begin(view, breach);
    if (view->loaded)
        check_cup(&check, guards);
    blame_stall(&check, guards);
}
