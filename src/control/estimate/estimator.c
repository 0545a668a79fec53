#include "control/estimate/estimator.h"

#include <string.h>

#include "math/rotation.h"

#define BRIDGED_GAP 0.03  /* s */
#define SLIP_TIME 0.08    /* smooths what the IMU adds to the joints, s */
#define IMU_PATIENCE 0.06 /* beyond two of its periods, s */
#define STILL_SPEED 0.01  /* rad/s */

void estimator_configure(struct estimator *estimator, const struct rig *rig,
                         const struct payload *payload, bool loaded)
{
    joint_filter_configure(&estimator->joints, rig);
    observer_configure(&estimator->observer, payload, rig->rate, 1);
    estimator->bound.started = false;
    struct pose imu = rig_imu_pose(rig, payload);
    bool turned = vec3_length(vec3_sub(imu.rotation.x, estimator->imu.rotation.x)) > 0 ||
                  vec3_length(vec3_sub(imu.rotation.z, estimator->imu.rotation.z)) > 0;
    if (!loaded || !estimator->loaded) {
        observer_reset(&estimator->observer);
        memset(estimator->bound.excess, 0, sizeof estimator->bound.excess);
        estimator->slip = VEC3_UP;
    }
    if (!loaded || turned) {
        estimator->attitude = (struct attitude){0};
        estimator->axis = mat3_unapply(imu.rotation, VEC3_UP);
    }
    estimator->imu = imu;
    estimator->surface = pose_inverse(imu).position;
    estimator->loaded = loaded;
    estimator->aided = false;
}

static double imu_patience(const struct rig *rig)
{
    return IMU_PATIENCE + 2 / greater(rig->imu.rate, 1);
}

bool estimator_has_imu(const struct estimator *estimator, const struct rig *rig, double now)
{
    return estimator->attitude.started && now - estimator->attitude.time < imu_patience(rig);
}

static enum stillness stillness_of(const struct estimator *estimator, bool driven)
{
    double speed = 0;
    for (int j = 0; j < MAX_JOINTS; j++)
        speed = greater(speed, fabs(estimator->joints.state.speed[j]));
    return driven || speed > STILL_SPEED ? STILLNESS_MOVING : STILLNESS_STILL;
}

/* The cup's motion by the IMU alone, with no position or velocity. */
static struct body_motion felt_motion(const struct estimator *estimator, struct vec3 force,
                                      struct vec3 rate_change)
{
    struct mat3 rotation = estimator->attitude.rotation;
    struct body_motion body = {.spin = mat3_apply(rotation, estimator->attitude.rate),
                               .spin_rate = mat3_apply(rotation, rate_change)};
    struct vec3 lever = mat3_apply(rotation, estimator->surface);
    struct mat3 zeroed =
        rotation_between(VEC3_UP, mat3_apply(estimator->imu.rotation, estimator->axis));
    body.pose.rotation =
        mat3_multiply(mat3_multiply(rotation, mat3_transpose(estimator->imu.rotation)), zeroed);
    body.accel = vec3_add(mat3_apply(rotation, force), body_swing(&body, lever));
    body.accel.z -= GRAVITY;
    return body;
}

static void feel(struct estimator *estimator, const struct payload *payload,
                 const struct body_motion *cup, double time)
{
    observer_feel(&estimator->observer, payload, cup, time);
    wave_bound_follow(&estimator->bound, payload, &estimator->observer);
}

static struct imu_sample without_known_bias(struct imu_sample sample, const struct imu_mount *imu)
{
    if (vec3_dot(sample.gyro, sample.gyro) > 0)
        sample.gyro = vec3_sub(sample.gyro, imu->gyro_bias);
    sample.accel = vec3_sub(sample.accel, imu->accel_bias);
    return sample;
}

/*
 * At rest, an IMU's bias and mounting error look like a crooked cup. A tilt well within the IMU's
 * tolerance is put down to the IMU, and one beyond it to the cup. Any later change is the cup's.
 */
static void zero_imu(struct estimator *estimator, struct vec3 joint_axis, double tolerance)
{
    struct vec3 stated = mat3_unapply(estimator->imu.rotation, VEC3_UP);
    struct vec3 off = vec3_sub(mat3_unapply(estimator->attitude.rotation, joint_axis), stated);
    double share = clamp(4 * (1 - vec3_length(off) / greater(tolerance, 1e-12)), 0, 1);
    estimator->axis = vec3_unit(vec3_add_scaled(stated, off, share));
}

/* Starts from the joints' attitude and what was known of the slip, at first or after a gap. */
static void start_attitude(struct estimator *estimator, const struct estimator_input *input,
                           const struct imu_sample *sample)
{
    const struct rig *rig = input->rig;
    struct joint_state joints = joint_filter_at(&estimator->joints, sample->time - rig->imu.delay);
    struct mat3 hand = robot_cup_pose(&rig->robot, joints.angle).rotation;
    struct mat3 cup = mat3_multiply(hand, rotation_between(VEC3_UP, estimator->slip));
    attitude_start(&estimator->attitude, mat3_multiply(cup, estimator->imu.rotation), sample,
                   stillness_of(estimator, input->driven) == STILLNESS_STILL);
    if (estimator->attitude.averaged)
        zero_imu(estimator, hand.z, input->imu_tolerance);
    estimator->aided = false;
}

/* Runs the attitude and the liquid through the IMU's new samples. False if there were none. */
static bool take_samples(struct estimator *estimator, const struct estimator_input *input,
                         enum stillness stillness)
{
    const struct imu_mount *imu = &input->rig->imu;
    struct attitude *attitude = &estimator->attitude;
    bool any = false;
    for (int i = 0; i < input->sensors->imu_count; i++) {
        struct imu_sample sample = without_known_bias(input->sensors->imu[i], imu);
        if (!isfinite(vec3_dot(sample.gyro, sample.gyro) + vec3_dot(sample.accel, sample.accel)))
            continue;
        if (!attitude->started || sample.time - attitude->time > imu_patience(input->rig))
            start_attitude(estimator, input, &sample);
        /* Samples that came in a burst were still taken a period apart. */
        double dt = greater(sample.time - attitude->time, 1 / greater(imu->rate, 1));
        struct vec3 before = attitude->rate;
        attitude_advance(attitude, &sample, stillness);
        struct body_motion cup = felt_motion(estimator, sample.accel,
                                             vec3_scale(vec3_sub(attitude->rate, before), 1 / dt));
        feel(estimator, input->payload, &cup, sample.time);
        any = true;
    }
    return any;
}

/* `hand` is the cup's frame by the joints, at the instant that the IMU last told of. */
static void correct_attitude(struct estimator *estimator, const struct body_motion *hand, bool aid)
{
    struct attitude *attitude = &estimator->attitude;
    /* A reading or two in doubt are bridged: a fresh start would take a noisy velocity. */
    if (!aid && estimator->aided && attitude->elapsed < BRIDGED_GAP)
        return;
    struct pose imu = pose_multiply(hand->pose, estimator->imu);
    if (aid && estimator->aided) {
        attitude_correct(attitude, vec3_sub(imu.position, estimator->imu_place), &imu.rotation);
    } else if (aid) {
        attitude->velocity = (struct vec3){hand->velocity.x, hand->velocity.y, 0};
        attitude_correct(attitude, attitude->travel, &imu.rotation);
    } else {
        attitude_correct_alone(attitude);
    }
    estimator->aided = aid;
    estimator->imu_place = imu.position;
}

/* Compares IMU and joints at the same instant, and gives the angle between them. */
static double fuse(struct estimator *estimator, const struct body_motion *hand, bool aid)
{
    /* The first mean needs no smoothing, and with the joints in doubt the IMU alone counts. */
    double elapsed = estimator->attitude.elapsed;
    double share = aid && !estimator->attitude.averaged ? elapsed / (SLIP_TIME + elapsed) : 1;
    correct_attitude(estimator, hand, aid);
    struct vec3 axis = mat3_apply(estimator->attitude.rotation, estimator->axis);
    struct vec3 seen = mat3_unapply(hand->pose.rotation, axis);
    estimator->slip =
        vec3_unit(vec3_add_scaled(estimator->slip, vec3_sub(seen, estimator->slip), share));
    return vec3_angle(seen, VEC3_UP);
}

static struct vec3 carried(struct vec3 value, struct vec3 rate, struct vec3 accel, double dt)
{
    return vec3_add_scaled(value, vec3_add_scaled(rate, accel, dt / 2), dt);
}

static inline struct cup_motion carried_on(struct cup_motion cup, double dt)
{
    cup.position = carried(cup.position, cup.velocity, cup.accel, dt);
    cup.velocity = vec3_add_scaled(cup.velocity, cup.accel, dt);
    cup.axis = vec3_unit(carried(cup.axis, cup.axis_rate, cup.axis_accel, dt));
    cup.axis_rate = vec3_add_scaled(cup.axis_rate, cup.axis_accel, dt);
    return cup;
}

static void report_wave(struct estimator *estimator, const struct payload *payload,
                        struct estimate *estimate)
{
    struct observer *observer = &estimator->observer;
    const struct wave_peak peak = observer_take_peak(observer);
    estimate->bound = estimator->loaded ? wave_bound_over(&estimator->bound, payload, peak) : peak;
    estimate->wave = peak.wave;
    estimate->spill_risk = peak.risk;
    estimate->wave_range = peak.range;
    estimate->vessel = peak.risk_vessel;
    estimate->envelope = payload_envelope(payload, &observer->waves).wave;
    estimate->slope = observer_slope(observer, payload);
}

void estimator_update(struct estimator *estimator, const struct estimator_input *input,
                      struct estimate *estimate)
{
    const struct rig *rig = input->rig;
    joint_filter_update(&estimator->joints, input->sensors->joints, input->now);
    if (estimator->joints.seen != robot_all_joints(&rig->robot))
        return;

    bool aid = (estimator->joints.live & input->trust.joints) == robot_all_joints(&rig->robot);
    bool use_imu = rig->imu.fitted && estimator->loaded && input->trust.imu;
    bool sampled =
        use_imu && take_samples(estimator, input,
                                aid ? stillness_of(estimator, input->driven) : STILLNESS_UNKNOWN);
    use_imu = use_imu && estimator_has_imu(estimator, rig, input->now);

    /* One placing of the arm serves all, at the instant that the liquid's source tells of. */
    double then = sampled ? estimator->attitude.time - rig->imu.delay
                          : input->now - (use_imu ? 0 : estimator->joints.lag);
    struct joint_state joints = joint_filter_at(&estimator->joints, then);
    struct robot_frames frames;
    robot_place(&rig->robot, joints.angle, &frames);
    struct body_motion hand = robot_motion(&frames, &joints);
    if (sampled && aid && estimator->attitude.averaged)
        zero_imu(estimator, hand.pose.rotation.z, input->imu_tolerance);
    if (sampled || !use_imu)
        estimate->disagreement = sampled ? fuse(estimator, &hand, aid) : 0;

    estimate->joints = joint_filter_at(&estimator->joints, input->now);
    estimate->joint_axis = carried_on(cup_motion_of(&hand), input->now - then).axis;
    hand.pose.rotation =
        mat3_multiply(hand.pose.rotation, rotation_between(VEC3_UP, estimator->slip));
    estimate->cup = carried_on(cup_motion_of(&hand), input->now - then);
    if (estimator->loaded && !use_imu)
        feel(estimator, input->payload, &hand, input->now);
    report_wave(estimator, input->payload, estimate);
}
