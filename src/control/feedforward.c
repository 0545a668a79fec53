#include "control/feedforward.h"

#include "model/dynamics.h"

/* A load under this share of the friction is too light to say which teeth touch. */
#define LIGHT_LOAD 0.1
#define BENDING_TIME 0.02 /* with no play, what smooths the bending of the teeth, s */

const struct reference_point *feedforward_past(const struct feedforward *feedforward, int ticks)
{
    int index = feedforward->newest - ticks;
    return &feedforward->history[index < 0 ? index + feedforward->length : index];
}

static void set_timing(struct feedforward *feedforward, const struct rig *rig, double crossing)
{
    double play = 0;
    feedforward->delay = 0;
    for (int j = 0; j < JOINTS; j++) {
        play += rig->servos[j].backlash;
        feedforward->delay += rig->servos[j].delay / JOINTS;
    }
    double span = play > 0 ? crossing : lesser(crossing, BENDING_TIME);
    double preview = feedforward->enabled ? round(span / 2 * rig->rate) : 0;
    feedforward->period = 1 / rig->rate;
    feedforward->preview = (int)lesser(preview, FEEDFORWARD_HISTORY / 2.0 - 1);
    /* A goal that is held for a tick is half a tick late on average. */
    double lag = rig->exact ? 1 : feedforward->preview + feedforward->delay * rig->rate + 0.5;
    feedforward->lag = lesser(lag, FEEDFORWARD_HISTORY - 2);
    feedforward->length = (int)greater(feedforward->lag + 2, 2 * feedforward->preview + 1);
}

void feedforward_start(struct feedforward *feedforward, const struct rig *rig, bool enabled,
                       double crossing, const double angle[JOINTS])
{
    struct joint_state rest = {0};
    for (int j = 0; j < JOINTS; j++)
        rest.angle[j] = angle[j];
    struct arm_frames frames;
    arm_place(&rig->arm, rest.angle, &frames);

    *feedforward = (struct feedforward){.enabled = enabled && !rig->exact};
    set_timing(feedforward, rig, crossing);
    feedforward_push(feedforward, rig, &rest, &frames);
    for (int i = 0; i < feedforward->length; i++)
        feedforward->history[i] = feedforward->history[feedforward->newest];
}

void feedforward_push(struct feedforward *feedforward, const struct rig *rig,
                      const struct joint_state *joints, const struct arm_frames *frames)
{
    if (++feedforward->newest == feedforward->length)
        feedforward->newest = 0;
    struct reference_point *point = &feedforward->history[feedforward->newest];
    point->joints = *joints;
    point->position = frames->cup.position;
    point->axis = frames->cup.rotation.z;
    if (!feedforward->enabled)
        return;

    arm_torques(&rig->arm, frames, joints, point->load);
    for (int j = 0; j < JOINTS; j++) {
        const struct servo *servo = &rig->servos[j];
        bool light = fabs(point->load[j]) <= LIGHT_LOAD * servo->friction;
        if (!light)
            feedforward->side[j] = copysign(servo->backlash / 2, point->load[j]);
        point->lead[j] = feedforward->side[j] + point->load[j] / servo->gear_stiffness;
    }
}

/* Each change of lead speeds the motor up for `preview` ticks and slows it for as many. */
static double cross_accel(const struct feedforward *feedforward, int j)
{
    int ticks = feedforward->preview;
    if (ticks == 0)
        return 0;
    double bend = feedforward_past(feedforward, 0)->lead[j] -
                  2 * feedforward_past(feedforward, ticks)->lead[j] +
                  feedforward_past(feedforward, 2 * ticks)->lead[j];
    return bend / square(ticks * feedforward->period);
}

void feedforward_offsets(struct feedforward *feedforward, const struct rig *rig,
                         double offset[JOINTS])
{
    const struct reference_point *point = feedforward_past(feedforward, feedforward->preview);
    for (int j = 0; j < JOINTS; j++) {
        offset[j] = 0;
        if (!feedforward->enabled)
            continue;
        const struct servo *servo = &rig->servos[j];
        double cross = cross_accel(feedforward, j);
        double accel = point->joints.accel[j] + cross;
        double speed =
            point->joints.speed[j] + feedforward->cross_speed[j] + cross * feedforward->period / 2;
        feedforward->cross_speed[j] += cross * feedforward->period;

        double torque = servo_effort(servo, point->load[j], speed, accel) + servo->damping * speed;
        offset[j] = torque / servo->stiffness +
                    (servo->delay - feedforward->delay) * point->joints.speed[j];
    }
}
