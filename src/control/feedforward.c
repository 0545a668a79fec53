#include "control/feedforward.h"

#include "model/dynamics.h"

#define BENDING_TIME 0.015 /* s */
/* As shares of the crossing time: */
#define PREVIEW 0.55    /* by which the reference is held back */
#define LOAD_LAG 0.2    /* smooths the load, so that a flicker in it starts no crossing */
#define STAGE_LAG 0.115 /* of each stage */
/* A load below this share of the friction does not move the shaft. */
#define IDLE_LOAD 0.1
/* A load sends the motor all the way once it bends the servo by this share of its play. */
#define FULL_LOAD 0.12

const struct reference_point *feedforward_past(const struct feedforward *feedforward, int ticks)
{
    int index = feedforward->newest - ticks;
    return &feedforward->history[index < 0 ? index + feedforward->length : index];
}

static void set_timing(struct feedforward *feedforward, const struct rig *rig, double crossing)
{
    double play = 0;
    for (int j = 0; j < JOINTS; j++) {
        play += rig->robot.servos[j].backlash;
        feedforward->delay += rig->robot.servos[j].delay / JOINTS;
    }
    feedforward->period = 1 / rig->rate;
    if (feedforward->enabled) {
        double early = play > 0 ? lesser(PREVIEW * crossing * rig->rate, 64) : 0;
        feedforward->bending = (int)round(BENDING_TIME * rig->rate);
        feedforward->preview = (int)greater(round(early), feedforward->bending);
        feedforward->load_share = crossing > 0 ? 1 / (1 + LOAD_LAG * crossing * rig->rate) : 0;
        feedforward->stage_share = crossing > 0 ? 1 / (1 + STAGE_LAG * crossing * rig->rate) : 0;
    }
    /* A goal that is held for a tick is half a tick late on average. */
    double lag = rig->exact ? 1 : feedforward->preview + feedforward->delay * rig->rate + 0.5;
    feedforward->lag = lesser(lag, FEEDFORWARD_HISTORY - 2);
    feedforward->length =
        2 + (int)greater(feedforward->lag, feedforward->preview + feedforward->bending);
}

/* Where the motor should lie within its play, rad. It stays at its side until the load reverses. */
static double side_for(const struct servo *servo, double load, double side)
{
    double half = servo->backlash / 2;
    double felt = dead_zone(load, IDLE_LOAD * servo->friction);
    double pushed = clamp(felt / (2 * FULL_LOAD * servo->stiffness), -half, half);
    return pushed * side < 0 || fabs(pushed) > fabs(side) ? pushed : side;
}

void feedforward_start(struct feedforward *feedforward, const struct rig *rig, bool enabled,
                       double crossing, const double angle[MAX_JOINTS])
{
    struct joint_state rest = {0};
    for (int j = 0; j < JOINTS; j++)
        rest.angle[j] = angle[j];
    struct robot_frames frames;
    robot_place(&rig->robot, rest.angle, &frames);

    *feedforward = (struct feedforward){.enabled = enabled && !rig->exact};
    set_timing(feedforward, rig, crossing);
    feedforward_push(feedforward, rig, &rest, &frames);
    const struct reference_point point = *feedforward_past(feedforward, 0);
    for (int i = 0; i < feedforward->length; i++)
        feedforward->history[i] = point;
    for (int j = 0; j < JOINTS && feedforward->enabled; j++) {
        struct gear_crossing *gear = &feedforward->crossings[j];
        gear->load = point.load[j];
        gear->side = side_for(&rig->robot.servos[j], gear->load, 0);
        for (int k = 0; k < CROSSING_STAGES; k++)
            gear->stage[k] = gear->side;
    }
}

void feedforward_push(struct feedforward *feedforward, const struct rig *rig,
                      const struct joint_state *joints, const struct robot_frames *frames)
{
    if (++feedforward->newest == feedforward->length)
        feedforward->newest = 0;
    struct reference_point *point = &feedforward->history[feedforward->newest];
    point->joints = *joints;
    point->position = frames->cup.position;
    point->axis = frames->cup.rotation.z;
    if (feedforward->enabled)
        robot_torques(&rig->robot, frames, joints, point->load);
}

/* Of a motor, beyond its shaft's. */
struct motor_motion {
    double speed, accel;
};

static struct motor_motion cross(struct gear_crossing *crossing, double share, double rate)
{
    double side = crossing->side;
    double *place = &crossing->stage[CROSSING_STAGES - 1];
    if (crossing->speed == 0 && fabs(side - *place) < 1e-9)
        return (struct motor_motion){0};
    double before = *place, speed_before = crossing->speed;
    for (int k = 0; k < CROSSING_STAGES; k++)
        side = crossing->stage[k] += share * (side - crossing->stage[k]);
    /* A crossing must end, or its decay would reach the slow subnormal numbers. */
    crossing->speed = dead_zone((*place - before) * rate, 1e-9);
    return (struct motor_motion){(crossing->speed + speed_before) / 2,
                                 (crossing->speed - speed_before) * rate};
}

void feedforward_offsets(struct feedforward *feedforward, const struct rig *rig,
                         double offset[MAX_JOINTS])
{
    for (int j = 0; j < JOINTS; j++)
        offset[j] = 0;
    if (!feedforward->enabled)
        return;
    int preview = feedforward->preview, bending = feedforward->bending;
    const struct reference_point *point = feedforward_past(feedforward, preview);
    const double *coming = feedforward_past(feedforward, 0)->load;
    const double *later = feedforward_past(feedforward, preview - bending)->load;
    const double *earlier = feedforward_past(feedforward, preview + bending)->load;
    double per_span = rig->rate / greater(bending, 1);
    for (int j = 0; j < JOINTS; j++) {
        const struct servo *servo = &rig->robot.servos[j];
        struct gear_crossing *gear = &feedforward->crossings[j];
        gear->load += feedforward->load_share * dead_zone(coming[j] - gear->load, 1e-12);
        gear->side = side_for(servo, gear->load, gear->side);
        struct motor_motion motor = cross(gear, feedforward->stage_share, rig->rate);
        double bend = per_span / servo->gear_stiffness;
        double speed = point->joints.speed[j] + motor.speed + bend * (later[j] - earlier[j]) / 2;
        double accel = point->joints.accel[j] + motor.accel +
                       bend * per_span * (later[j] - 2 * point->load[j] + earlier[j]);
        double torque = servo_effort(servo, point->load[j], speed, accel) + servo->damping * speed;
        offset[j] = torque / servo->stiffness +
                    (servo->delay - feedforward->delay) * point->joints.speed[j];
    }
}
