#include "model/rig.h"

#include "math/rotation.h"
#include "model/dynamics.h"

struct vec3 rig_gripped_point(const struct rig *rig, const struct payload *payload)
{
    return (struct vec3){0, 0, (rig->grasp.level - 1) * payload_floor(payload)};
}

/* The least upright box or cylinder round a vessel, in the cup's frame. */
static struct prism outline_of(const struct vessel *vessel, double floor)
{
    const struct pose centre = {MAT3_IDENTITY,
                                {vessel->at[0], vessel->at[1], vessel->height / 2 - floor}};
    if (vessel_is_box(vessel))
        return (struct prism){
            centre, {vessel->length / 2, vessel->width / 2, vessel->height / 2}, 0};
    return (struct prism){
        centre, {0, 0, vessel->height / 2}, vessel_extent(vessel, (struct vec3){1, 0, 0})};
}

void rig_bear(struct rig *rig, const struct payload *payload, double share)
{
    struct robot *robot = &rig->robot;
    struct body extra = {.mass = rig->grasp.extra_mass, .centre = rig_gripped_point(rig, payload)};
    struct body load = body_join(payload_body(payload, rig->grasp.cup_mass), extra);
    load.mass *= share;
    robot->hand = robot->links[robot->joint_count - 1].body;
    if (share > 0)
        robot->hand = body_join(robot->hand, body_moved(robot->cup, load));
}

void rig_hold(struct rig *rig, const struct payload *payload, bool loaded)
{
    struct robot *robot = &rig->robot;
    struct pose grasp = {rotation_from_rpy(rig->grasp.rotation), rig->grasp.offset};
    struct pose surface = {MAT3_IDENTITY, vec3_scale(rig_gripped_point(rig, payload), -1)};
    robot->cup = pose_multiply(pose_multiply(rig->tool, grasp), surface);
    rig_bear(rig, payload, loaded);
    robot->held_count = loaded ? (int)payload->count : 0;
    for (size_t i = 0; i < payload->count; i++)
        robot->held[i] = outline_of(&payload->vessels[i], payload_floor(payload));
    robot_watch_pairs(robot, rig->ready);
}

struct pose rig_imu_pose(const struct rig *rig, const struct payload *payload)
{
    return (struct pose){rotation_from_rpy(rig->imu.rotation),
                         vec3_add(rig_gripped_point(rig, payload), rig->imu.offset)};
}
