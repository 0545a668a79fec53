#include "sim/carried_cup.h"

#include "math/rotation.h"
#include "model/robot.h"

#define SLIP_SETTLING 30 /* a slip is a critically damped turn of this rate, 1/s */

void carried_cup_fill(struct carried_cup *carried, const struct payload *payload)
{
    const bool same = payload_equal(&carried->payload, payload);
    carried->payload = *payload;
    if (same)
        return;
    payload_stepper_init(&carried->stepper, payload, carried->slice, carried->frequency_scale);
    payload_settle(payload, &carried->waves, &SLOSH_STILL);
}

void carried_cup_order(struct carried_cup *carried, enum jaws jaws, double time)
{
    if (jaws == JAWS_LEAVE || jaws == carried->jaws)
        return;
    carried->jaws = jaws;
    carried->jaws_left = time;
}

enum grip carried_cup_grip(const struct carried_cup *carried)
{
    if (carried->jaws_left > 0)
        return GRIP_MOVING;
    if (carried->jaws == JAWS_OPEN)
        return GRIP_OPEN;
    return carried->held ? GRIP_HOLDING : GRIP_EMPTY;
}

static void move_jaws(struct carried_cup *carried)
{
    carried->jaws_left -= carried->slice;
    if (carried->jaws_left > 0)
        return;
    struct pose cup = carried->motion.pose;
    cup.position = pose_apply(cup, (struct vec3){0, 0, carried->table.seat});
    cup.rotation = mat3_multiply(cup.rotation, rotation_from_vector(carried->slip));
    if (carried->jaws == JAWS_OPEN && carried->held)
        table_put(&carried->table, cup);
    carried->held =
        carried->jaws == JAWS_CLOSE && (carried->held || table_take(&carried->table, cup.position));
    payload_settle(&carried->payload, &carried->waves, &SLOSH_STILL);
}

static void move_along_axis(struct body_motion *body, double rise)
{
    struct pose moved = {body->pose.rotation, pose_apply(body->pose, (struct vec3){0, 0, rise})};
    link_motion(body, &moved, 0, 0);
}

/* Turns the cup about the gripped point. */
static void add_slip(struct carried_cup *carried)
{
    struct vec3 accel = vec3_add_scaled(
        vec3_scale(vec3_sub(carried->slip_goal, carried->slip), square(SLIP_SETTLING)),
        carried->slip_rate, -2 * SLIP_SETTLING);
    carried->slip_rate = vec3_add_scaled(carried->slip_rate, accel, carried->slice);
    carried->slip = vec3_add_scaled(carried->slip, carried->slip_rate, carried->slice);

    struct body_motion *body = &carried->motion;
    struct vec3 spin = mat3_apply(body->pose.rotation, carried->slip_rate);
    move_along_axis(body, -carried->grip_depth);
    body->spin_rate = vec3_add(vec3_add(body->spin_rate, vec3_cross(body->spin, spin)),
                               mat3_apply(body->pose.rotation, accel));
    body->spin = vec3_add(body->spin, spin);
    body->pose.rotation = mat3_multiply(body->pose.rotation, rotation_from_vector(carried->slip));
    move_along_axis(body, carried->grip_depth);
}

void carried_cup_advance(struct carried_cup *carried, const struct body_motion *motion)
{
    carried->motion = *motion;
    if (carried->jaws_left > 0)
        move_jaws(carried);
    if (carried->table.seat != 0)
        move_along_axis(&carried->motion, carried->table.seat);
    if (carried->has_slipped)
        add_slip(carried);
    if (carried->taken || !carried->held) {
        carried->peak = (struct wave_peak){0};
        carried->least_force = carried->held ? INFINITY : GRAVITY;
        carried->taken = false;
    }
    if (!carried->held)
        return;
    struct body_motion felt = carried->motion;
    felt.accel = vec3_scale(felt.accel, 1 - carried->table.steadied);
    felt.spin_rate = vec3_scale(felt.spin_rate, 1 - carried->table.steadied);
    carried->drive = slosh_drive_of(&felt);
    carried->peak =
        wave_peak_worse(carried->peak, accurate_step(&carried->payload, &carried->stepper,
                                                     &carried->waves, &carried->drive));
    carried->least_force = lesser(carried->least_force, carried->drive.force.z);
}

static struct vec3 carried_on(struct vec3 value, struct vec3 rate, struct vec3 accel, double time)
{
    return vec3_add_scaled(value, vec3_add_scaled(rate, accel, time / 2), time);
}

void carried_cup_truth(const struct carried_cup *carried, double age, struct truth *truth)
{
    struct cup_motion cup = cup_motion_of(&carried->motion);
    truth->position = carried_on(cup.position, cup.velocity, cup.accel, age);
    truth->axis = vec3_unit(carried_on(cup.axis, cup.axis_rate, cup.axis_accel, age));
    truth->mishap = carried->table.mishap;
    truth->wave = carried->peak.wave;
    truth->spill_risk = carried->peak.risk;
    truth->wave_range = carried->peak.range;
    truth->vessel = carried->peak.risk_vessel;
    truth->axial_force = carried->least_force / GRAVITY;
    struct vec3 slope = payload_slope(&carried->payload, &carried->waves, &carried->drive);
    truth->slope =
        carried->held ? mat3_apply(carried->motion.pose.rotation, slope) : (struct vec3){0};
}
