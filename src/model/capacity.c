#include "model/capacity.h"

#include "model/dynamics.h"

double robot_give(const struct robot *robot, const double angle[MAX_JOINTS])
{
    struct robot_frames frames;
    double give = 0;
    robot_place(robot, angle, &frames);
    for (int j = 0; j < robot->joint_count; j++)
        give += square(robot_point_rate(&frames, j, frames.cup.position).z) /
                robot->servos[j].stiffness;
    return give;
}

double robot_capacity(const struct robot *robot, const double angle[MAX_JOINTS])
{
    struct robot bare = *robot;
    bare.hand = robot->links[robot->joint_count - 1].body;
    struct joint_state still = {0};
    for (int j = 0; j < robot->joint_count; j++)
        still.angle[j] = angle[j];
    struct robot_frames frames;
    double torque[MAX_JOINTS], most = INFINITY;
    robot_place(&bare, angle, &frames);
    robot_torques(&bare, &frames, &still, torque);
    for (int j = 0; j < robot->joint_count; j++) {
        double per_kg = GRAVITY * robot_point_rate(&frames, j, frames.cup.position).z;
        double spare =
            HOLDING_SHARE * robot->servos[j].stall_torque - copysign(1, per_kg) * torque[j];
        most = lesser(spare / fabs(per_kg), most);
    }
    return greater(most, 0);
}
