/*
 * Puts arm, cup and IMU on one clock, behind the plant's interface. Servos and shafts move in
 * steps. The links' dynamics, the liquid and the IMU move in slices of a few steps. A tick is a
 * whole number of slices.
 */
#include "sim/sim.h"

#include <stdlib.h>
#include <string.h>

#include "sim/carried_cup.h"
#include "sim/draw.h"
#include "sim/exact_arm.h"
#include "sim/imu.h"
#include "sim/servo_health.h"
#include "sim/soft_arm.h"

#define SERVO_LOOP 0.00125  /* the longest period of a servo's own firmware; an estimate, s */
#define LONGEST_SLICE 0.005 /* s */
#define RESTART_DROP 0.5    /* share of the supply whose loss restarts a servo */
#define READING_AGE 0.5     /* of a joint's reading, as a share of the delay of its goal */

struct sim {
    struct plant plant;
    struct rig rig; /* as drawn */
    double epoch;   /* the caller's time at the first read, s */
    double step, slice;
    int steps_per_slice, steps_per_loop;
    long steps;        /* since the start */
    double motion_lag; /* a slice gives the cup's motion of this long before its end, s */
    double motion_time, read_time;
    bool wired; /* an emulator is the bus */
    bool exact_torque_on;
    struct exact_arm exact;
    struct soft_arm soft;
    struct servo_health health[MAX_JOINTS];
    struct carried_cup cup;
    struct sim_imu imu;
    struct joint_reading readings[MAX_JOINTS];
};

static double sim_time(const struct sim *sim)
{
    return (double)sim->steps * sim->step;
}

static void hold_cup(struct sim *sim)
{
    rig_hold(&sim->rig, &sim->cup.payload, sim->cup.held);
    sim->imu.pose = rig_imu_pose(&sim->rig, &sim->cup.payload);
    sim->cup.grip_depth = (1 - sim->rig.grasp.level) * payload_floor(&sim->cup.payload);
}

static void end_slice(struct sim *sim, const struct body_motion *motion)
{
    bool held = sim->cup.held;
    carried_cup_advance(&sim->cup, motion);
    if (held != sim->cup.held)
        hold_cup(sim);
    sim_imu_feel(&sim->imu, &sim->cup.motion, sim_time(sim));
    sim->motion_time = sim_time(sim) - sim->motion_lag;
}

static void step_exact(struct sim *sim)
{
    sim->steps++;
    struct body_motion motion =
        exact_arm_advance(&sim->exact, &sim->rig.robot, sim_time(sim), sim->slice);
    end_slice(sim, &motion);
}

static void step_soft(struct sim *sim)
{
    int in_slice = (int)(sim->steps % sim->steps_per_slice);
    if (in_slice == 0)
        soft_arm_begin_slice(&sim->soft, sim->slice);
    if (sim->steps % sim->steps_per_loop == 0)
        soft_arm_control(&sim->soft, sim_time(sim), sim->steps_per_loop * sim->step);
    soft_arm_step(&sim->soft);
    sim->steps++;
    if (in_slice + 1 < sim->steps_per_slice)
        return;
    struct body_motion motion = soft_arm_end_slice(&sim->soft, sim->slice);
    end_slice(sim, &motion);
}

static void read_exact(struct sim *sim, int j, double now)
{
    sim->readings[j] = (struct joint_reading){.time = now,
                                              .angle = sim->exact.angle[j],
                                              .held_goal = sim->exact.to.angle[j],
                                              .load = NAN,
                                              .voltage = NAN,
                                              .temperature = NAN,
                                              .fresh = true,
                                              .torque_on = sim->exact_torque_on};
}

static void read_soft(struct sim *sim, int j, double now)
{
    struct joint_reading *reading = &sim->readings[j];
    struct motor *motor = &sim->soft.motors[j];
    const struct servo *servo = &sim->rig.robot.servos[j];
    const struct joint_state *shaft = &sim->soft.shaft;
    double drop = sim->soft.disturbance.supply_drop;
    if (servo_health_update(&sim->health[j], motor, servo, sim_time(sim) - sim->read_time))
        soft_arm_retune(&sim->soft);
    reading->fresh = drop <= RESTART_DROP;
    if (!reading->fresh)
        return;
    double age = sim->wired ? 0 : READING_AGE * servo->delay;
    reading->time = lesser(now, sim->epoch + sim_time(sim)) - age;
    reading->angle = motor_quantise(
        motor, servo, shaft->angle[j] - age * (shaft->speed[j] - age / 2 * shaft->accel[j]));
    servo_health_report(&sim->health[j], motor, servo, 1 - drop, reading);
}

static void sim_read(struct plant *plant, double now, struct sensors *sensors)
{
    struct sim *sim = (struct sim *)plant;
    if (isnan(sim->epoch))
        sim->epoch = now;
    sim->cup.taken = true;
    for (long due = (long)((now - sim->epoch) / sim->step + 0.01); sim->steps < due;)
        (sim->rig.exact ? step_exact : step_soft)(sim);
    for (int j = 0; j < JOINTS; j++) {
        (sim->rig.exact ? read_exact : read_soft)(sim, j, now);
        sensors->joints[j] = sim->readings[j];
        sensors->guard_angle[j] = sim->readings[j].angle;
    }
    sim->read_time = sim_time(sim);
    memset(sensors->buses, 0, sizeof sensors->buses);
    sensors->grip = carried_cup_grip(&sim->cup);
    sim_imu_read(&sim->imu, sim->epoch, sensors);
}

static void switch_torque(struct sim *sim, bool on)
{
    sim->exact_torque_on = on;
    if (sim->rig.exact || (on && sim->soft.disturbance.supply_drop > RESTART_DROP))
        return;
    for (int j = 0; j < JOINTS; j++) {
        struct motor *motor = &sim->soft.motors[j];
        if (on && motor->drive.torque_on)
            continue;
        double here = motor_quantise(motor, &sim->rig.robot.servos[j], sim->soft.shaft.angle[j]);
        motor->drive.goal = motor->target = here;
        motor->drive.torque_on = on;
        motor->drive.effort = 1;
        sim->soft.taken[j] = sim->soft.sent_count;
        sim->health[j].alarms = 0;
    }
    soft_arm_retune(&sim->soft);
}

static void sim_write(struct plant *plant, double now, const struct goals *goals)
{
    (void)now; /* goals leave at the instant of the read before them */
    struct sim *sim = (struct sim *)plant;
    carried_cup_order(&sim->cup, goals->jaws);
    if (goals->torque == TORQUE_OFF || goals->torque == TORQUE_ENGAGE)
        switch_torque(sim, goals->torque == TORQUE_ENGAGE);
    else if (goals->torque == TORQUE_DRIVE && sim->rig.exact)
        exact_arm_send(&sim->exact, sim_time(sim), &goals->joints);
    else if (goals->torque == TORQUE_DRIVE)
        soft_arm_send(&sim->soft, sim_time(sim), goals->joints.angle);
}

static void sim_truth(struct plant *plant, struct truth *truth)
{
    const struct sim *sim = (struct sim *)plant;
    for (int j = 0; j < JOINTS; j++) {
        const struct motor *motor = &sim->soft.motors[j];
        const struct servo *servo = &sim->rig.robot.servos[j];
        truth->angle[j] = sim->rig.exact ? sim->exact.angle[j] : sim->soft.shaft.angle[j];
        truth->effort[j] = sim->rig.exact ? 0
                                          : greater(fabs(motor->torque / servo->stall_torque),
                                                    fabs((double)sim->readings[j].load));
    }
    carried_cup_truth(&sim->cup, sim_time(sim) - sim->motion_time, truth);
}

static void sim_disturb(struct plant *plant, const struct disturbance *disturbance)
{
    struct sim *sim = (struct sim *)plant;
    sim->cup.slip_goal = disturbance->slip;
    sim->cup.has_slipped |= vec3_dot(disturbance->slip, disturbance->slip) > 0;
    sim->exact.jammed = disturbance->jammed;
    if (sim->rig.exact)
        return;
    sim->soft.disturbance = *disturbance;
    if (disturbance->supply_drop > RESTART_DROP) {
        switch_torque(sim, false);
        for (int j = 0; j < JOINTS; j++)
            sim->health[j].alarms = ALARM_RESTARTED;
    }
    soft_arm_retune(&sim->soft);
}

static void sim_close(struct plant *plant)
{
    free(((struct sim *)plant)->cup.model);
    free(plant);
}

static const struct plant_ops sim_ops = {.read = sim_read,
                                         .write = sim_write,
                                         .close = sim_close,
                                         .truth = sim_truth,
                                         .disturb = sim_disturb};

static double whole_part_of(double length, double longest)
{
    return length / ceil(length / longest - 1e-9);
}

/* A shorter step shortens the slices with it, and leaves the servos' firmware at its own rate. */
static void choose_steps(struct sim *sim, double longest_step)
{
    const struct rig *rig = &sim->rig;
    double slice = whole_part_of(
        1 / rig->rate, lesser(LONGEST_SLICE, rig->imu.fitted ? 1 / rig->imu.rate : INFINITY));
    double loop = whole_part_of(slice, SERVO_LOOP);
    sim->step = whole_part_of(loop, longest_step);
    sim->steps_per_loop = (int)lround(loop / sim->step);
    sim->steps_per_slice = rig->exact ? 1 : (int)lround(slice / loop);
    sim->slice = sim->steps_per_slice * sim->step;
    sim->motion_lag = rig->exact ? sim->slice : sim->slice / 2;
}

struct plant *sim_open(const struct sim_start *start)
{
    struct sim *sim = allocated(calloc(1, sizeof *sim));
    sim->plant = (struct plant){&sim_ops, PLANT_SIM};
    sim->rig = draw_rig(start);
    sim->epoch = NAN;
    choose_steps(sim, start->settings->step);

    bool held = start->angle && !start->unloaded;
    sim->cup = (struct carried_cup){.model = accurate_model_create(),
                                    .slice = sim->slice,
                                    .pitch = draw_pitch(start),
                                    .held = held,
                                    .jaws = held ? JAWS_CLOSE : JAWS_OPEN,
                                    .taken = true};
    sim_imu_init(&sim->imu, &sim->rig.imu, start, sim->slice, sim->motion_lag);
    sim_refill(&sim->plant, start->payload);

    const double *angle = start->angle ? start->angle : sim->rig.park;
    if (sim->rig.exact)
        exact_arm_init(&sim->exact, angle, 1 / sim->rig.rate);
    else
        soft_arm_init(&sim->soft, &sim->rig, angle, sim->step, start->seed);
    switch_torque(sim, start->angle != NULL);
    end_slice(sim, &(struct body_motion){.pose = robot_cup_pose(&sim->rig.robot, angle)});
    return &sim->plant;
}

void sim_refill(struct plant *plant, const struct payload *payload)
{
    struct sim *sim = (struct sim *)plant;
    carried_cup_fill(&sim->cup, payload);
    hold_cup(sim);
}

void sim_drive(struct plant *plant, int joint, const struct sim_drive *drive)
{
    struct sim *sim = (struct sim *)plant;
    struct motor *motor = &sim->soft.motors[joint];
    if (drive->torque_on && !motor->drive.torque_on) {
        motor->target = sim->soft.shaft.angle[joint];
        motor->target_speed = 0;
    }
    sim->wired = true;
    sim->health[joint].overloaded = 0; /* the emulated firmware keeps that count */
    motor->drive = *drive;
    motor->drive.speed_cap = lesser(drive->speed_cap, sim->rig.robot.servos[joint].free_speed);
    soft_arm_retune(&sim->soft);
}

void sim_jaws(struct plant *plant, enum jaws jaws)
{
    carried_cup_order(&((struct sim *)plant)->cup, jaws);
}

const struct rig *sim_drawn_rig(const struct plant *plant)
{
    return &((const struct sim *)plant)->rig;
}
