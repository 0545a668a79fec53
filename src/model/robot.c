#include "model/robot.h"

void robot_place(const struct robot *robot, const double angle[MAX_JOINTS],
                 struct robot_frames *frames)
{
    const int count = frames->joint_count = robot->joint_count;
    double sine[MAX_JOINTS], cosine[MAX_JOINTS];
    for (int j = 0; j < count; j++)
        sincos(angle[j], &sine[j], &cosine[j]);
    struct pose frame = robot->links[0].origin;
    for (int j = 0; j < count; j++) {
        struct vec3 x = frame.rotation.x, y = frame.rotation.y;
        frame.rotation.x = vec3_add_scaled(vec3_scale(x, cosine[j]), y, sine[j]);
        frame.rotation.y = vec3_add_scaled(vec3_scale(y, cosine[j]), x, -sine[j]);
        frames->links[j] = frame;
        frame = pose_multiply(frame, j + 1 < count ? robot->links[j + 1].origin : robot->cup);
    }
    frames->cup = frame;
}

struct pose robot_cup_pose(const struct robot *robot, const double angle[MAX_JOINTS])
{
    struct robot_frames frames;
    robot_place(robot, angle, &frames);
    return frames.cup;
}

double robot_tilt(const struct robot *robot, const double angle[MAX_JOINTS])
{
    return vec3_angle(robot_cup_pose(robot, angle).rotation.z, VEC3_UP);
}

struct body_motion robot_motion(const struct robot_frames *frames, const struct joint_state *joints)
{
    const struct pose *first = &frames->links[0];
    struct body_motion body = {.pose = {frames->cup.rotation, first->position},
                               .spin = vec3_scale(first->rotation.z, joints->speed[0]),
                               .spin_rate = vec3_scale(first->rotation.z, joints->accel[0])};
    for (int j = 1; j < frames->joint_count; j++)
        link_motion(&body, &frames->links[j], joints->speed[j], joints->accel[j]);
    link_motion(&body, &frames->cup, 0, 0);
    return body;
}

int robot_outside_range(const struct robot *robot, const double angle[MAX_JOINTS])
{
    for (int j = 0; j < robot->joint_count; j++)
        if (!(angle[j] >= robot->links[j].lower && angle[j] <= robot->links[j].upper))
            return j;
    return -1;
}

double robot_length(const struct robot *robot)
{
    double length = vec3_length(robot->cup.position);
    for (int j = 1; j < robot->joint_count; j++)
        length += vec3_length(robot->links[j].origin.position);
    return length;
}
