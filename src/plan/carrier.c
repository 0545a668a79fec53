#include "plan/carrier.h"

#include "plan/check.h"

struct cup_motion carrier_bob(const struct carrier *carrier, const struct joint_state *joints,
                              struct arm_frames *frames)
{
    arm_place(&carrier->rig->arm, joints->angle, frames);
    struct body_motion cup = arm_motion(frames, joints);
    return cup_motion_raised(cup_motion_of(&cup), -carrier_depth(carrier));
}

double carrier_outside(const struct carrier *carrier, const struct arm_frames *frames)
{
    const struct workspace *space = &carrier->rig->workspace;
    struct vec3 at = frames->cup.position;
    struct vec3 nearest = {clamp(at.x, space->low.x, space->high.x),
                           clamp(at.y, space->low.y, space->high.y),
                           clamp(at.z, space->low.z, space->high.z)};
    return vec3_length(vec3_sub(at, nearest));
}

double carrier_headroom(const struct carrier *carrier, const struct arm_frames *frames)
{
    return lowest_point(carrier->rig, carrier->cup, frames) - carrier->rig->workspace.table;
}

double carrier_trespass(const struct carrier *carrier, const struct arm_frames *frames)
{
    return greater(carrier->rig->workspace.clearance - carrier_headroom(carrier, frames),
                   carrier_outside(carrier, frames));
}
