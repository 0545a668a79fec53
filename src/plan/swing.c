#include "plan/swing.h"

#include "model/inverse.h"

#define FOLLOWING_HORIZON 0.3 /* s */

static struct aim aim_at(const struct swing *swing, const struct vec3 *controls, double time)
{
    struct aim aim = {.d = {swing->shape.to}, .horizon = swing->timing.duration - time};
    if (swing->chases) {
        double progress[PATH_ORDERS];
        timing_at(&swing->timing, time, progress);
        struct path_point point = path_travelled(&swing->shape, controls, progress);
        for (int order = 0; order < AIM_ORDERS; order++)
            aim.d[order] = point.d[order];
        aim.horizon = lesser(aim.horizon, FOLLOWING_HORIZON);
    }
    aim.d[0].z -= swing->depth;
    return aim;
}

void swing_begin(struct swinging *swinging, const struct swing *swing, const struct vec3 *controls,
                 const double from[MAX_JOINTS])
{
    struct vec3 bob = vec3_add_scaled(swing->shape.from, VEC3_UP, -swing->depth);
    *swinging = (struct swinging){.steering = steering_at_rest(swing->rod, bob),
                                  .aim = aim_at(swing, controls, 0),
                                  .knot.joints = joints_at_rest(from)};
}

bool swing_advance(struct swinging *swinging, const struct swing *swing,
                   const struct vec3 *controls, const struct robot *robot)
{
    struct knot *knot = &swinging->knot;
    /* The gains grow without bound at the end. By then the bob is all but there. */
    if (swinging->step + STEERING_LEAST_STEPS >= swing->steps) {
        swinging->step = swing->steps;
        *knot = (struct knot){swing->timing.duration, joints_at_rest(swing->to)};
        return true;
    }
    double dt = swing->timing.duration / swing->steps;
    knot->time = ++swinging->step * dt;
    const struct aim next_aim = aim_at(swing, controls, knot->time);
    steering_step(&swinging->steering, &swinging->aim, &next_aim, dt);
    swinging->aim = next_aim;
    struct cup_motion bob = steering_bob(&swinging->steering);
    struct robot_frames frames;
    return robot_follow(robot, &bob, swing->depth, dt, &knot->joints, &frames) != REACH_TOO_FAR;
}
