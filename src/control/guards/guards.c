#include "control/guards/check.h"

enum { FROZEN_SAMPLES = 16 }; /* a quiet IMU repeats a sample now and then, but not this often */

#define STALL_LEAST 0.01 /* a shorter gap between ticks does nothing to the cup, s */
#define STALL_BLAME 1.0  /* for which trouble is put down to a stall, s */
#define SHOCK_TIME 0.015 /* the rattle of gears is briefer, s */
#define BLOW 2.0         /* times the limit, which no rattle reaches even for one sample */
#define JUMP_TIME 0.005  /* at least, over which a jump is taken, s */
#define JUMP_MEMORY 0.15 /* of the earlier jumps that a new one must stand out from, s */
#define SHOCK_MEMORY 0.1 /* of the mean force that a shock stands out from, s */

/*
 * For each m/s^2 of the limit. Above the rattle of drawn arms and the press of a finger, and under
 * the knocks that spill in bench-campaign.
 */
static const double jump_limits[JUMPS] = {
    [JUMP_RECOIL] = 0.55, [JUMP_NOD] = 0.03, [JUMP_SPIN] = 0.095};

static bool same_vector(struct vec3 a, struct vec3 b)
{
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* Some gyros read exactly 0 at rest, so only a whole sample that repeats in motion is frozen. */
static void check_imu_frozen(const struct guard_view *view, struct imu_watch *watch)
{
    if (watch->repeats == 0) {
        watch->travel = 0;
        return;
    }
    for (int j = 0; j < view->rig->robot.joint_count; j++)
        watch->travel += fabs(view->want->speed[j]) * view->dt;
    if (watch->repeats >= FROZEN_SAMPLES && watch->travel > view->limits->stuck) {
        view->breach->trust.imu = false;
        found(view, REMEDY_BRAKE, FAULT_IMU_FROZEN, -1, watch->travel);
    }
}

/* By how much a signal's jump passes its recent ones: a rattle builds up, and a knock does not. */
static double sudden_jump(struct jump_watch *watch, struct vec3 value, double period, bool first)
{
    const double jump = first ? 0 : vec3_length(vec3_sub(value, watch->value));
    const double excess = jump - watch->usual;
    watch->value =
        vec3_between(watch->value, value, first ? 1 : period / greater(period, JUMP_TIME));
    watch->usual =
        greater(watch->last, dead_zone(watch->usual * (1 - period / JUMP_MEMORY), 1e-12));
    watch->last = jump; /* kept back, since a knock may fall across two samples */
    return excess;
}

/* The IMU's filter hides most of a sudden torque on the wrist, but leaves its edge. In m/s^2. */
static double edge_of(const struct guard_view *view, struct imu_watch *watch,
                      const struct imu_sample *sample, bool first)
{
    const double period = 1 / view->rig->imu.rate;
    const bool gap = first || sample->time - watch->last.time > 3 * greater(period, JUMP_TIME);
    const struct mat3 to_cup = view->tracking->estimator.imu.rotation;
    const struct vec3 change = mat3_apply(to_cup, vec3_sub(sample->accel, watch->last.accel));
    const struct vec3 spin = mat3_apply(to_cup, sample->gyro);
    const struct vec3 last_joint = mat3_unapply(view->rig->robot.cup.rotation, VEC3_UP);
    const struct vec3 signals[JUMPS] = {[JUMP_RECOIL].z = gap ? 0 : change.z,
                                        [JUMP_NOD].z = vec3_cross(last_joint, spin).z,
                                        [JUMP_SPIN] = spin};
    double edge = 0;
    for (int i = 0; i < JUMPS; i++)
        edge =
            greater(edge, sudden_jump(&watch->jumps[i], signals[i], period, gap) / jump_limits[i]);
    return edge;
}

/* A knock raises waves too fine for a slow IMU to follow, so it is a fault in itself. */
static void check_shock(const struct guard_view *view, struct guards *guards,
                        const struct imu_sample *sample)
{
    struct imu_watch *watch = &guards->imu;
    const double period = 1 / view->rig->imu.rate, limit = view->limits->shock;
    const bool first = same_vector(watch->mean_force, (struct vec3){0});
    watch->force =
        vec3_between(watch->force, sample->accel, first ? 1 : period / (period + SHOCK_TIME));
    watch->mean_force = vec3_between(watch->mean_force, sample->accel,
                                     first ? 1 : period / (period + SHOCK_MEMORY));
    const bool hard = vec3_length(vec3_sub(watch->force, watch->mean_force)) > limit;
    watch->shaken = hard ? watch->shaken + period : greater(watch->shaken - LEAK * period, 0);
    const double blow = vec3_length(vec3_sub(sample->accel, watch->mean_force));
    const double edge = edge_of(view, watch, sample, first);
    const bool handled = view->grasping || guards->levelling > 0;
    if (watch->shaken > 1.5 * period || blow > BLOW * limit || (edge > limit && !handled))
        found(view, REMEDY_BRAKE, FAULT_SHOCK, -1, greater(blow, edge));
}

static void check_imu(const struct guard_view *view, struct guards *guards)
{
    struct imu_watch *watch = &guards->imu;
    const struct sensors *in = view->in;
    double timeout = view->limits->silence + 3 * greater(view->period, 1 / view->rig->imu.rate);
    bool current = in->imu_count > 0 && view->now - in->imu[in->imu_count - 1].time <= timeout;
    watch->silent = current ? 0 : watch->silent + view->dt;
    if (in->imu_count > 0 && !current)
        view->breach->trust.imu = false;
    if (in->buses[DEVICE_IMU].unplugged)
        found(view, REMEDY_BRAKE, FAULT_IMU_UNPLUGGED, -1, 0);
    if (watch->silent > timeout)
        found(view, REMEDY_BRAKE, FAULT_IMU_SILENT, -1, watch->silent);
    for (const struct imu_sample *sample = in->imu; sample < in->imu + in->imu_count; sample++) {
        check_shock(view, guards, sample);
        const bool same = same_vector(sample->accel, watch->last.accel) &&
                          same_vector(sample->gyro, watch->last.gyro);
        watch->repeats = same ? watch->repeats + (watch->repeats < FROZEN_SAMPLES) : 0;
        watch->last = *sample;
    }
    check_imu_frozen(view, watch);
}

/* Counts the time's worth of frames lost. It fills more slowly than silence, the plainer cause. */
static void check_frames(const struct guard_view *view, struct guards *guards, enum device device)
{
    const struct rig *rig = view->rig;
    double frame = device == DEVICE_ARM ? view->period / rig->robot.joint_count : 1 / rig->imu.rate;
    double beat = greater(frame, view->period);
    double lost = lesser(view->in->buses[device].bad_frames * frame, beat);
    double *counter = &guards->frames[device];
    *counter = greater(*counter + lost - view->limits->bad_frames * view->dt, 0);
    if (*counter > view->limits->silence + 5 * beat)
        found(view, REMEDY_BRAKE, device == DEVICE_ARM ? FAULT_ARM_FRAMES : FAULT_IMU_FRAMES, -1,
              *counter);
}

/* A late tick does no harm to an arm at rest. */
static void check_deadline(const struct guard_view *view, struct guards *guards)
{
    double missed = view->moving ? view->gap - view->dt : 0;
    guards->missed = greater(guards->missed + missed - LEAK * view->dt, 0);
    if (guards->missed > view->limits->missed)
        found(view, REMEDY_BRAKE, FAULT_DEADLINE, -1, guards->missed);
    if (missed > STALL_LEAST) {
        guards->stall = view->gap;
        guards->stalled_at = view->now;
    }
}

static void blame_stall(const struct guard_view *view, const struct guards *guards)
{
    if (view->breach->remedy != REMEDY_NONE && guards->stall > 0 &&
        view->now - guards->stalled_at < STALL_BLAME)
        found(view, REMEDY_BRAKE, FAULT_DEADLINE, -1, guards->stall);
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

void guards_check_readings(struct guards *guards, const struct guard_view *view)
{
    if (view->in->buses[DEVICE_ARM].unplugged)
        found(view, REMEDY_ABANDON, FAULT_ARM_UNPLUGGED, -1, 0);
    check_deadline(view, guards);
    guards_check_joints(guards, view);
    check_frames(view, guards, DEVICE_ARM);
    if (view->loaded && view->rig->imu.fitted && view->limits->trust_imu) {
        check_imu(view, guards);
        check_frames(view, guards, DEVICE_IMU);
    }
}

/* A wave outlasts the move that raised it, and must not trip the guard again after a reset. */
static void check_spill(const struct guard_view *view, struct guards *guards)
{
    const struct estimator *estimator = &view->tracking->estimator;
    const struct wave_peak bound = view->tracking->estimate.bound;
    const double limit = view->limits->spill_risk;
    if (guards->may_spill)
        guards->spill_armed = false;
    else if (!guards->spill_armed && bound.risk < limit) {
        const struct wave_peak later = payload_envelope(view->payload, &estimator->observer.waves);
        guards->spill_armed = wave_bound_over(&estimator->bound, view->payload, later).risk < limit;
    }
    if (guards->spill_armed && bound.risk > limit)
        found(view, REMEDY_BRAKE, FAULT_SPILL, view->payload->count > 1 ? bound.risk_vessel : -1,
              bound.risk);
}

static void check_cup(const struct guard_view *view, struct guards *guards)
{
    if (persists(view, &guards->dropped, view->in->grip == GRIP_EMPTY, HEALTH_PATIENCE))
        found(view, REMEDY_BRAKE, FAULT_GRIP, -1, 0);
    double apart = view->tracking->estimate.disagreement;
    if (persists(view, &guards->disagreeing, exceeds(apart, view->limits->disagreement), PATIENCE))
        found(view, REMEDY_BRAKE, FAULT_DISAGREEMENT, -1, apart);
    if (guards->levelling > 0) {
        guards->levelling -= view->dt;
        return;
    }
    double tilt = view->tracking->report.tilt_error;
    if (persists(view, &guards->tilted, exceeds(tilt, view->limits->tilt), PATIENCE))
        found(view, REMEDY_BRAKE, FAULT_TILT, -1, tilt);
    check_spill(view, guards);
}

void guards_check_estimate(struct guards *guards, const struct guard_view *view)
{
    if (view->loaded)
        check_cup(view, guards);
    blame_stall(view, guards);
}
