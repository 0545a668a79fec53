/* The clearance above the table. */
#include "motion/constraint.h"

double lowest_point(const struct rig *rig, const struct cup *cup, const struct robot_frames *frames)
{
    double lowest = pose_apply(frames->links[frames->joint_count - 1], rig->tool.position).z;
    for (int j = 2; j < frames->joint_count; j++)
        lowest = lesser(lowest, frames->links[j].position.z);
    if (!cup)
        return lowest;
    struct vec3 axis = frames->cup.rotation.z;
    double end = lesser(-cup->fill * axis.z, cup_freeboard(cup) * axis.z);
    double rim = cup->radius * sqrt(square(axis.x) + square(axis.y));
    return lesser(lowest, frames->cup.position.z + end - rim);
}
