#include "plan/carrier.h"

#include "math/rotation.h"
#include "plan/check.h"

void carrier_take_wave(struct carrier *carrier, const struct payload_waves *waves, struct mat3 axes,
                       double ahead)
{
    const struct slosh_mode x = slosh_mode(carrier->payload->liquids, waves->liquids, 0, 0);
    const struct slosh_mode y = slosh_mode(carrier->payload->liquids, waves->liquids, 1, 0);
    double c = cos(x.frequency * ahead), s = sin(x.frequency * ahead);
    axes = mat3_multiply(rotation_between(axes.z, VEC3_UP), axes);
    struct vec3 height = mat3_apply(axes, (struct vec3){x.height, y.height, 0});
    struct vec3 rising =
        mat3_apply(axes, (struct vec3){x.rate / x.frequency, y.rate / y.frequency, 0});
    carrier->wave = vec3_add_scaled(vec3_scale(height, c), rising, s);
    carrier->wave_ahead = vec3_add_scaled(vec3_scale(rising, c), height, -s);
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
    return lowest_point(carrier->rig, &carrier->payload->cup, frames) - carrier->rig->scene.table;
}

double carrier_trespass(const struct carrier *carrier, const struct robot_frames *frames)
{
    return greater(carrier->rig->scene.clearance - carrier_headroom(carrier, frames),
                   carrier_outside(carrier, frames));
}
