#include "plan/carrier.h"

#include "math/rotation.h"
#include "plan/check.h"

void carrier_take_wave(struct carrier *carrier, const struct liquid *liquid, double ahead)
{
    double frequency = liquid_frequency(carrier->liquid, 0);
    double c = cos(frequency * ahead), s = sin(frequency * ahead);
    struct vec3 x = mat3_apply(rotation_between(liquid->axis, VEC3_UP), liquid->across);
    struct mat3 axes = {x, vec3_cross(VEC3_UP, x), VEC3_UP};
    struct vec3 height =
        mat3_apply(axes, (struct vec3){liquid->height[0].x, liquid->height[0].y, 0});
    struct vec3 rising = mat3_apply(axes, (struct vec3){liquid->flow[0].x, liquid->flow[0].y, 0});
    rising = vec3_scale(rising, frequency / GRAVITY);
    carrier->wave = (struct pair){c * height.x + s * rising.x, c * height.y + s * rising.y};
    carrier->wave_ahead = (struct pair){c * rising.x - s * height.x, c * rising.y - s * height.y};
}

struct cup_motion carrier_bob(const struct carrier *carrier, const struct joint_state *joints,
                              struct robot_frames *frames)
{
    robot_place(&carrier->rig->robot, joints->angle, frames);
    struct body_motion cup = robot_motion(frames, joints);
    return cup_motion_raised(cup_motion_of(&cup), -carrier_depth(carrier));
}

double carrier_outside(const struct carrier *carrier, const struct robot_frames *frames)
{
    const struct scene *space = &carrier->rig->scene;
    struct vec3 at = frames->cup.position;
    struct vec3 below = vec3_sub(space->low, at), above = vec3_sub(at, space->high);
    return greater(greater(greater(below.x, above.x), greater(below.y, above.y)),
                   greater(below.z, above.z));
}

double carrier_headroom(const struct carrier *carrier, const struct robot_frames *frames)
{
    return lowest_point(carrier->rig, carrier->cup, frames) - carrier->rig->scene.table;
}

double carrier_trespass(const struct carrier *carrier, const struct robot_frames *frames)
{
    return greater(carrier->rig->scene.clearance - carrier_headroom(carrier, frames),
                   carrier_outside(carrier, frames));
}
