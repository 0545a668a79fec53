#include "sim/exact_arm.h"

#include <string.h>

void exact_arm_init(struct exact_arm *arm, int joint_count, const double angle[MAX_JOINTS],
                    double period)
{
    *arm = (struct exact_arm){.sent = -period, .period = period};
    for (int j = 0; j < joint_count; j++)
        arm->from.angle[j] = arm->to.angle[j] = arm->angle[j] = arm->before[j] = angle[j];
}

void exact_arm_send(struct exact_arm *arm, double time, const struct joint_state *goal)
{
    bool has_waited = time - arm->sent > 1.5 * arm->period;
    arm->from = has_waited ? (struct joint_state){0} : arm->to;
    memcpy(arm->from.angle, arm->angle, sizeof arm->angle);
    arm->to = *goal;
    arm->sent = time;
}

/* The quintic that meets both goals in angle, speed and acceleration, at share `u` of a tick. */
static double between_goals(const struct exact_arm *arm, int j, double u)
{
    double h = arm->period, w = 1 - u;
    double leaving = arm->from.angle[j] * (1 + u * (3 + 6 * u)) +
                     h * u * (arm->from.speed[j] * (1 + 3 * u) + h * u * arm->from.accel[j] / 2);
    double arriving = arm->to.angle[j] * (1 + w * (3 + 6 * w)) -
                      h * w * (arm->to.speed[j] * (1 + 3 * w) - h * w * arm->to.accel[j] / 2);
    return w * w * w * leaving + u * u * u * arriving;
}

/* Rates come from the angles alone, so that the liquid feels a jump in the goals for what it is. */
struct body_motion exact_arm_advance(struct exact_arm *arm, const struct robot *chain, double time,
                                     double length)
{
    struct robot_frames frames;
    struct joint_state start;
    robot_place(chain, arm->angle, &frames);
    double u = lesser((time - arm->sent) / arm->period, 1);
    for (int j = 0; j < chain->joint_count; j++) {
        double next = arm->jammed >> j & 1 ? arm->angle[j] : between_goals(arm, j, u);
        start.speed[j] = (next - arm->before[j]) / (2 * length);
        start.accel[j] = (next - 2 * arm->angle[j] + arm->before[j]) / square(length);
        arm->before[j] = arm->angle[j];
        arm->angle[j] = next;
    }
    return robot_motion(&frames, &start);
}
