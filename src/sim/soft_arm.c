#include "sim/soft_arm.h"

#include "math/simd.h"

#include <string.h>

#include "model/dynamics.h"

#define END_STOP (3 * DEGREE) /* beyond a joint's range */
#define NEAR_PARK (12 * DEGREE)
#define SERVO_LOOP 0.00125  /* the longest period of a servo's own firmware; an estimate, s */
#define INERTIA_TURN 0.02   /* of the joints together, that changes the inertia by about 1 %, rad */
#define LONGEST_SLICE 0.005 /* s */

static double whole_part_of(double length, double longest)
{
    return length / ceil(length / longest - 1e-9);
}

/* A shorter step shortens the slices with it, and leaves the servos' firmware at its own rate. */
struct sim_steps sim_steps_for(const struct rig *rig, double longest)
{
    double slice = whole_part_of(
        1 / rig->rate, lesser(LONGEST_SLICE, rig->imu.fitted ? 1 / rig->imu.rate : INFINITY));
    double loop = whole_part_of(slice, SERVO_LOOP);
    double step = whole_part_of(loop, longest);
    return (struct sim_steps){step, rig->exact ? 1 : (int)lround(slice / loop),
                              (int)lround(loop / step)};
}

void soft_arm_init(struct soft_arm *arm, const struct rig *rig, const double angle[MAX_JOINTS],
                   struct sim_steps steps, struct random *random)
{
    *arm = (struct soft_arm){.rig = rig, .steps = steps};
    memcpy(arm->shaft.angle, angle, rig->robot.joint_count * sizeof *angle);
    robot_place(&rig->robot, angle, &arm->frames);
    robot_torques(&rig->robot, &arm->frames, &arm->shaft, arm->load);
    for (int j = 0; j < rig->robot.joint_count; j++) {
        struct motor_rest rest = {0};
        if (random) {
            rest.play = random_between(random, -1, 1);
            rest.friction = random_between(random, -1, 1);
        }
        motor_init(&arm->motors[j], &rig->robot.servos[j], angle[j], arm->load[j], rest);
    }
    /* The first joint swings the whole arm freely across its play, where a loan would show. */
    arm->motors[0].heavy_shaft = true;
    soft_arm_retune(arm);
}

/* Folded, the links lie on each other, so a limp arm stays there. Anywhere else it falls. */
static bool is_folded(const struct soft_arm *arm)
{
    for (int j = 0; j < arm->rig->robot.joint_count; j++)
        if (fabs(arm->shaft.angle[j] - arm->rig->park[j]) > NEAR_PARK)
            return false;
    return true;
}

void soft_arm_retune(struct soft_arm *arm)
{
    bool folded = is_folded(arm);
    arm->unfactored_turn = INFINITY;
    for (int j = 0; j < arm->rig->robot.joint_count; j++) {
        struct motor *motor = &arm->motors[j];
        motor->stuck = (arm->disturbance.jammed >> j & 1) || (folded && !motor->drive.torque_on);
        motor_tune(motor, &arm->rig->robot.servos[j], 1 - arm->disturbance.supply_drop,
                   arm->steps.length, arm->steps.per_loop * arm->steps.length);
    }
}

void soft_arm_hold(struct soft_arm *arm, const double goal[MAX_JOINTS])
{
    for (int j = 0; j < arm->rig->robot.joint_count; j++)
        motor_hold(&arm->motors[j], &arm->rig->robot.servos[j], goal[j], arm->shaft.angle[j]);
}

void soft_arm_send(struct soft_arm *arm, double time, const double angle[MAX_JOINTS])
{
    unsigned slot = arm->sent_count++ % GOALS_IN_FLIGHT;
    arm->sent[slot].time = time;
    for (int j = 0; j < arm->rig->robot.joint_count; j++)
        arm->sent[slot].angle[j] =
            motor_quantise(&arm->motors[j], &arm->rig->robot.servos[j], angle[j]);
}

static void factor_inertia(struct soft_arm *arm)
{
    struct joint_matrix mass;
    robot_inertia(&arm->rig->robot, &arm->frames, &mass);
    for (int j = 0; j < arm->rig->robot.joint_count; j++) {
        const struct motor *motor = &arm->motors[j];
        mass.at[j][j] +=
            greater(motor->shaft_inertia - (motor->heavy_shaft ? mass.at[j][j] / 4 : 0), 0);
    }
    joint_solver_init(&arm->inertia, &mass);
    arm->unfactored_turn = 0;
}

static void begin_slice(struct soft_arm *arm, double length)
{
    struct joint_state middle = {0};
    for (int j = 0; j < arm->rig->robot.joint_count; j++) {
        double gained = length / 2 * arm->mean.accel[j];
        middle.speed[j] = arm->shaft.speed[j] + gained;
        middle.angle[j] = arm->shaft.angle[j] + length / 2 * (arm->shaft.speed[j] + gained / 2);
        arm->mean.angle[j] = arm->shaft.angle[j];
        arm->start_speed[j] = arm->shaft.speed[j];
    }
    const struct vec3 push = vec3_add(arm->disturbance.push, arm->contact);
    robot_place(&arm->rig->robot, middle.angle, &arm->frames);
    robot_torques(&arm->rig->robot, &arm->frames, &middle, arm->load);
    for (int j = 0; j < arm->rig->robot.joint_count; j++) {
        const struct pose *link = &arm->frames.links[j];
        struct vec3 lever = vec3_sub(arm->frames.cup.position, link->position);
        arm->load[j] -=
            arm->disturbance.torque[j] + vec3_dot(link->rotation.z, vec3_cross(lever, push));
        arm->unfactored_turn += j > 0 ? length * fabs(middle.speed[j]) : 0;
    }
    if (arm->unfactored_turn > INERTIA_TURN * arm->steps.length / SERVO_LOOP)
        factor_inertia(arm);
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

static void run_firmware(struct soft_arm *arm, double time)
{
    for (int j = 0; j < arm->rig->robot.joint_count; j++)
        motor_control(&arm->motors[j], &arm->rig->robot.servos[j],
                      goal_during(arm, j, time, arm->motors[j].period), arm->shaft.angle[j],
                      arm->shaft.speed[j]);
}

static void move_shafts(struct soft_arm *arm, double dt)
{
    const struct robot *robot = &arm->rig->robot;
    struct joint_state *shaft = &arm->shaft;
    double accel[MAX_JOINTS] = {0};
    for (int j = 0; j < robot->joint_count; j++)
        accel[j] = motor_step(&arm->motors[j], &robot->servos[j], shaft->angle[j], shaft->speed[j],
                              arm->load[j]) -
                   arm->load[j];
    joint_solve(&arm->inertia, accel, accel);
    for (int j = 0; j < robot->joint_count; j++) {
        shaft->angle[j] += dt * (shaft->speed[j] + dt / 2 * accel[j]);
        shaft->speed[j] += dt * accel[j];
    }
}

static void meet_end_stop(struct motor *motor, const struct link *link)
{
    double stopped = clamp(motor->angle, link->lower - END_STOP, link->upper + END_STOP);
    if (stopped != motor->angle)
        motor->speed = 0;
    motor->angle = stopped;
}

static void end_slice(struct soft_arm *arm, double length)
{
    double rate = 1 / length;
    for (int j = 0; j < arm->rig->robot.joint_count; j++) {
        arm->mean.speed[j] = (arm->shaft.angle[j] - arm->mean.angle[j]) * rate;
        arm->mean.accel[j] = (arm->shaft.speed[j] - arm->start_speed[j]) * rate;
        meet_end_stop(&arm->motors[j], &arm->rig->robot.links[j]);
    }
}

VECTORISED bool soft_arm_step(struct soft_arm *arm)
{
    const struct sim_steps *steps = &arm->steps;
    double slice = steps->per_slice * steps->length;
    if (arm->in_slice == 0)
        begin_slice(arm, slice);
    if (arm->in_loop == 0)
        run_firmware(arm, (double)arm->step * steps->length);
    move_shafts(arm, steps->length);
    arm->step++;
    if (++arm->in_loop == steps->per_loop)
        arm->in_loop = 0;
    if (++arm->in_slice < steps->per_slice)
        return false;
    arm->in_slice = 0;
    end_slice(arm, slice);
    return true;
}

double soft_arm_encoder(const struct soft_arm *arm, int joint, double age)
{
    return arm->shaft.angle[joint] + arm->motors[joint].bend -
           age * (arm->shaft.speed[joint] - age / 2 * arm->mean.accel[joint]);
}

struct body_motion soft_arm_cup_motion(const struct soft_arm *arm)
{
    return robot_motion(&arm->frames, &arm->mean);
}
