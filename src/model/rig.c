#include "model/rig.h"

#include "math/rotation.h"
#include "model/dynamics.h"

/* The gripped point, in the cup's frame. */
static struct vec3 gripped_point(const struct rig *rig, const struct cup *cup)
{
    return (struct vec3){0, 0, (rig->grasp.level - 1) * cup->fill};
}

/* A cylinder that stands on the cup's floor; `gyration` is its mean squared radius. */
static struct body cylinder(const struct cup *cup, double mass, double height, double gyration)
{
    double across = mass * (gyration / 2 + square(height) / 12);
    return (struct body){mass,
                         {0, 0, height / 2 - cup->fill},
                         {{across, 0, 0}, {0, across, 0}, {0, 0, mass * gyration}}};
}

/* The cup and its liquid as one rigid body, in the cup's frame. */
static struct body load_of(const struct rig *rig, const struct cup *cup)
{
    struct body wall = cylinder(cup, rig->grasp.cup_mass, cup->height, square(cup->radius));
    struct body liquid = cylinder(cup, cup_liquid_mass(cup), cup->fill, square(cup->radius) / 2);
    struct body extra = {.mass = rig->grasp.extra_mass, .centre = gripped_point(rig, cup)};
    return body_join(body_join(wall, liquid), extra);
}

void rig_hold(struct rig *rig, const struct cup *cup, bool loaded)
{
    struct robot *robot = &rig->robot;
    struct pose grasp = {rotation_from_rpy(rig->grasp.rotation), rig->grasp.offset};
    struct pose surface = {MAT3_IDENTITY, vec3_scale(gripped_point(rig, cup), -1)};
    robot->cup = pose_multiply(pose_multiply(rig->tool, grasp), surface);
    robot->hand = robot->links[robot->joint_count - 1].body;
    if (loaded)
        robot->hand = body_join(robot->hand, body_moved(robot->cup, load_of(rig, cup)));
    robot->held_count = loaded;
    robot->held[0] = (struct prism){
        {MAT3_IDENTITY, {0, 0, cup->height / 2 - cup->fill}}, {0, 0, cup->height / 2}, cup->radius};
    robot_watch_pairs(robot, rig->ready);
}

struct pose rig_imu_pose(const struct rig *rig, const struct cup *cup)
{
    return (struct pose){rotation_from_rpy(rig->imu.rotation),
                         vec3_add(gripped_point(rig, cup), rig->imu.offset)};
}
