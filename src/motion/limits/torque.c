/*
 * A servo's torque curve: |torque| / stall torque + |speed| / free speed is at most TORQUE_SHARE.
 * That is the greater size of their sum and their difference, and each of those is smooth.
 */
#include "model/dynamics.h"
#include "motion/constraint.h"

static int measure(const struct limits *limits, const struct instant *at, struct use *uses)
{
    const struct robot *robot = &limits->rig->robot;
    if (limits->rig->exact)
        return 0;
    double load[MAX_JOINTS];
    robot_torques(robot, &at->frames, &at->joints, load);
    for (int j = 0; j < robot->joint_count; j++) {
        const struct servo *servo = &robot->servos[j];
        const double torque =
            servo_effort(servo, load[j], at->joints.speed[j], at->joints.accel[j]) /
            servo->stall_torque;
        const double speed = at->joints.speed[j] / servo->free_speed;
        uses[2 * j] = (struct use){(torque + speed) / TORQUE_SHARE, .part = j};
        uses[2 * j + 1] = (struct use){(torque - speed) / TORQUE_SHARE, .part = j};
    }
    if (limits->holding == 0)
        return 2 * robot->joint_count;
    robot_torques(robot, &at->frames, &(struct joint_state){0}, load);
    for (int j = 0; j < robot->joint_count; j++)
        uses[2 * robot->joint_count + j] =
            (struct use){load[j] / (limits->holding * robot->servos[j].stall_torque), .part = j};
    return 3 * robot->joint_count;
}

const struct constraint torque_constraint = {"torque", measure, ORDER_ACCEL, NORM_ABSOLUTE,
                                             .weight = 0.3};
