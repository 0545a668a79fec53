#include "sim/soft_arm.h"

#include <string.h>

#include "model/dynamics.h"
#include "sim/draw.h"

#define END_STOP (3 * DEGREE) /* beyond a joint's range */
#define NEAR_PARK (12 * DEGREE)

void soft_arm_init(struct soft_arm *arm, const struct rig *rig, const double angle[MAX_JOINTS],
                   double dt, uint64_t seed)
{
    *arm = (struct soft_arm){.rig = rig, .dt = dt};
    memcpy(arm->shaft.angle, angle, sizeof arm->shaft.angle);
    robot_place(&rig->robot, angle, &arm->frames);
    robot_torques(&rig->robot, &arm->frames, &arm->shaft, arm->load);
    struct random random = random_seeded(seed, STREAM_PLAY);
    for (int j = 0; j < JOINTS; j++)
        motor_init(&arm->motors[j], &rig->robot.servos[j], angle[j], arm->load[j],
                   random_between(&random, -1, 1));
    /* The first joint swings the whole arm, and flies free across its play, where a loan would
     * show. */
    arm->motors[0].heavy_shaft = true;
    soft_arm_retune(arm);
}

/* Folded, the links lie on each other, so a limp arm stays there. Anywhere else it falls. */
static bool is_folded(const struct soft_arm *arm)
{
    for (int j = 0; j < JOINTS; j++)
        if (fabs(arm->shaft.angle[j] - arm->rig->park[j]) > NEAR_PARK)
            return false;
    return true;
}

void soft_arm_retune(struct soft_arm *arm)
{
    bool folded = is_folded(arm);
    for (int j = 0; j < JOINTS; j++) {
        struct motor *motor = &arm->motors[j];
        motor->stuck = (arm->disturbance.jammed >> j & 1) || (folded && !motor->drive.torque_on);
        motor_tune(motor, &arm->rig->robot.servos[j], 1 - arm->disturbance.supply_drop, arm->dt);
    }
}

void soft_arm_send(struct soft_arm *arm, double time, const double angle[MAX_JOINTS])
{
    unsigned slot = arm->sent_count++ % GOALS_IN_FLIGHT;
    arm->sent[slot].time = time;
    for (int j = 0; j < JOINTS; j++)
        arm->sent[slot].angle[j] =
            motor_quantise(&arm->motors[j], &arm->rig->robot.servos[j], angle[j]);
}

void soft_arm_begin_slice(struct soft_arm *arm, double length)
{
    struct joint_state middle = {0};
    for (int j = 0; j < JOINTS; j++) {
        double gained = length / 2 * arm->shaft.accel[j];
        middle.speed[j] = arm->shaft.speed[j] + gained;
        middle.angle[j] = arm->shaft.angle[j] + length / 2 * (arm->shaft.speed[j] + gained / 2);
    }
    arm->slice_start = arm->shaft;
    struct joint_matrix mass;
    robot_place(&arm->rig->robot, middle.angle, &arm->frames);
    robot_torques(&arm->rig->robot, &arm->frames, &middle, arm->load);
    robot_inertia(&arm->rig->robot, &arm->frames, &mass);
    for (int j = 0; j < JOINTS; j++) {
        const struct pose *link = &arm->frames.links[j];
        struct vec3 lever = vec3_sub(arm->frames.cup.position, link->position);
        arm->load[j] -= arm->disturbance.torque[j] +
                        vec3_dot(link->rotation.z, vec3_cross(lever, arm->disturbance.push));
        const struct motor *motor = &arm->motors[j];
        mass.at[j][j] +=
            greater(motor->shaft_inertia - (motor->heavy_shaft ? mass.at[j][j] / 4 : 0), 0);
    }
    joint_solver_init(&arm->inertia, &mass);
}

/* The joint's mean goal over the period from `time`, so that a delay need not be whole periods. */
static double goal_during(struct soft_arm *arm, int j, double time, double period)
{
    double *goal = &arm->motors[j].drive.goal;
    double mean = *goal;
    for (; arm->taken[j] != arm->sent_count; arm->taken[j]++) {
        unsigned slot = arm->taken[j] % GOALS_IN_FLIGHT;
        double acting = time + period - arm->sent[slot].time - arm->rig->robot.servos[j].delay;
        if (acting <= 0)
            break;
        mean += (arm->sent[slot].angle[j] - *goal) * lesser(acting / period, 1);
        *goal = arm->sent[slot].angle[j];
    }
    return mean;
}

void soft_arm_control(struct soft_arm *arm, double time, double period)
{
    for (int j = 0; j < JOINTS; j++)
        motor_control(&arm->motors[j], &arm->rig->robot.servos[j],
                      goal_during(arm, j, time, period), arm->shaft.angle[j], arm->shaft.speed[j],
                      period);
}

void soft_arm_step(struct soft_arm *arm)
{
    struct joint_state *shaft = &arm->shaft;
    double accel[MAX_JOINTS];
    for (int j = 0; j < JOINTS; j++)
        accel[j] = motor_step(&arm->motors[j], &arm->rig->robot.servos[j], shaft->angle[j],
                              shaft->speed[j]) -
                   arm->load[j];
    joint_solve(&arm->inertia, accel, accel);
    for (int j = 0; j < JOINTS; j++) {
        shaft->angle[j] += arm->dt * (shaft->speed[j] + arm->dt / 2 * accel[j]);
        shaft->speed[j] += arm->dt * accel[j];
    }
}

static void meet_end_stop(struct motor *motor, const struct link *link)
{
    double stopped = clamp(motor->angle, link->lower - END_STOP, link->upper + END_STOP);
    if (stopped != motor->angle)
        motor->speed = 0;
    motor->angle = stopped;
}

struct body_motion soft_arm_end_slice(struct soft_arm *arm, double length)
{
    struct joint_state mean;
    double rate = 1 / length;
    for (int j = 0; j < JOINTS; j++) {
        mean.speed[j] = (arm->shaft.angle[j] - arm->slice_start.angle[j]) * rate;
        mean.accel[j] = (arm->shaft.speed[j] - arm->slice_start.speed[j]) * rate;
        arm->shaft.accel[j] = mean.accel[j];
        meet_end_stop(&arm->motors[j], &arm->rig->robot.links[j]);
    }
    return robot_motion(&arm->frames, &mean);
}
