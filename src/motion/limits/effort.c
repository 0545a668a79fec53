/* The torque that the arm's maker allows at each joint, as a URDF file states it. */
#include "model/dynamics.h"
#include "motion/constraint.h"

static int measure(const struct limits *limits, const struct instant *at, struct use *uses)
{
    const struct robot *robot = &limits->rig->robot;
    double load[MAX_JOINTS];
    int count = 0;
    for (int j = 0; j < robot->joint_count; j++) {
        const double effort = robot->links[j].effort;
        if (isinf(effort) || (!limits->rig->exact && robot->servos[j].stall_torque <= effort))
            continue;
        if (count == 0)
            robot_torques(robot, &at->frames, &at->joints, load);
        uses[count++] = (struct use){load[j] / effort, .part = j};
    }
    return count;
}

const struct constraint effort_constraint = {"effort", measure, ORDER_ACCEL, NORM_ABSOLUTE,
                                             .weight = 0.3};
