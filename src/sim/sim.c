/* Puts arm, cup and IMU on one clock, behind the plant's interface. */
#include "sim/sim.h"

#include <stdlib.h>
#include <string.h>

#include "sim/carried_cup.h"
#include "sim/draw.h"
#include "sim/exact_arm.h"
#include "sim/imu.h"
#include "sim/soft_arm.h"

#define JAWS_TIME 0.4    /* to open or close, s */
#define CUP_ERROR 0.002  /* with which a user stands a cup on a mark, m */
#define RESTART_DROP 0.5 /* share of the supply whose loss restarts a servo */
#define READING_AGE 0.5  /* of a joint's reading, as a share of the delay of its goal */

struct sim {
    struct plant plant;
    struct rig rig; /* as drawn */
    double epoch;   /* the caller's time at the first read, s */
    double step, slice;
    long steps;        /* since the start */
    double motion_lag; /* a slice gives the cup's motion of this long before its end, s */
    double motion_time, read_time;
    bool wired; /* an emulator is the bus */
    bool exact_torque_on;
    struct exact_arm exact;
    struct soft_arm soft;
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
    struct robot *robot = &sim->rig.robot;
    robot->links[robot->joint_count - 1].capsule_count = 0; /* only the jaws can strike a cup */
    if (sim->cup.held)
        rig_hold(&sim->rig, &sim->cup.payload, true);
    else
        rig_open_jaws(&sim->rig, &sim->cup.payload);
    sim->soft.unfactored_turn = INFINITY;
    sim->imu.pose = rig_imu_pose(&sim->rig, &sim->cup.payload);
    sim->cup.grip_depth = -rig_gripped_point(&sim->rig, &sim->cup.payload).z;
}

static void meet_table(struct sim *sim)
{
    struct carried_cup *cup = &sim->cup;
    const struct robot *robot = &sim->rig.robot;
    if (cup->held)
        table_bear(&cup->table, &cup->motion,
                   robot->hand.mass - robot->links[robot->joint_count - 1].body.mass);
    sim->soft.contact = cup->table.push;
    table_strike(&cup->table, robot, sim->rig.exact ? sim->exact.angle : sim->soft.shaft.angle);
}

static void end_slice(struct sim *sim, const struct body_motion *motion)
{
    bool held = sim->cup.held;
    carried_cup_advance(&sim->cup, motion);
    if (held != sim->cup.held)
        hold_cup(sim);
    meet_table(sim);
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
    sim->steps++;
    if (!soft_arm_step(&sim->soft))
        return;
    struct body_motion motion = soft_arm_cup_motion(&sim->soft);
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
    double drop = sim->soft.disturbance.supply_drop;
    if (motor_protect(motor, servo, sim_time(sim) - sim->read_time))
        soft_arm_retune(&sim->soft);
    reading->fresh = drop <= RESTART_DROP;
    if (!reading->fresh)
        return;
    double age = sim->wired ? 0 : READING_AGE * servo->delay;
    reading->time = lesser(now, sim->epoch + sim_time(sim)) - age;
    reading->angle = motor_quantise(motor, servo, soft_arm_encoder(&sim->soft, j, age));
    motor_report(motor, servo, 1 - drop, reading);
}

static void sim_read(struct plant *plant, double now, struct sensors *sensors)
{
    struct sim *sim = (struct sim *)plant;
    if (isnan(sim->epoch))
        sim->epoch = now;
    sim->cup.taken = true;
    for (long due = (long)((now - sim->epoch) / sim->step + 0.01); sim->steps < due;)
        (sim->rig.exact ? step_exact : step_soft)(sim);
    for (int j = 0; j < sim->rig.robot.joint_count; j++)
        (sim->rig.exact ? read_exact : read_soft)(sim, j, now);
    memcpy(sensors->joints, sim->readings, sim->rig.robot.joint_count * sizeof *sim->readings);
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
    for (int j = 0; j < sim->rig.robot.joint_count; j++) {
        struct motor *motor = &sim->soft.motors[j];
        if (on && motor->drive.torque_on)
            continue;
        double here = motor_quantise(motor, &sim->rig.robot.servos[j], sim->soft.shaft.angle[j]);
        motor->drive.goal = motor->target = here;
        motor->drive.torque_on = on;
        motor->drive.effort = 1;
        sim->soft.taken[j] = sim->soft.sent_count;
        motor->alarms = 0;
    }
    soft_arm_retune(&sim->soft);
}

static void sim_write(struct plant *plant, double now, const struct goals *goals)
{
    (void)now; /* goals leave at the instant of the read before them */
    struct sim *sim = (struct sim *)plant;
    carried_cup_order(&sim->cup, goals->jaws, JAWS_TIME);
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
    for (int j = 0; j < sim->rig.robot.joint_count; j++) {
        const struct motor *motor = &sim->soft.motors[j];
        const struct servo *servo = &sim->rig.robot.servos[j];
        truth->angle[j] = sim->rig.exact ? sim->exact.angle[j] : sim->soft.shaft.angle[j];
        truth->effort[j] = sim->rig.exact ? 0
                                          : greater(motor_strain(motor, servo),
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
        for (int j = 0; j < sim->rig.robot.joint_count; j++)
            sim->soft.motors[j].alarms = ALARM_RESTARTED;
    }
    soft_arm_retune(&sim->soft);
}

static void sim_close(struct plant *plant)
{
    free(plant);
}

static const struct plant_ops sim_ops = {.read = sim_read,
                                         .write = sim_write,
                                         .close = sim_close,
                                         .truth = sim_truth,
                                         .disturb = sim_disturb};

static double given_or_drawn(double given, double bound, struct random *random)
{
    const double drawn = random_between(random, -bound, bound);
    return isnan(given) ? drawn : given;
}

static void draw_table(struct sim_table *table, const struct sim_start *start)
{
    const struct sim_settings *settings = start->settings;
    struct random random = random_seeded(~start->seed, STREAM_ARM);
    table->error = given_or_drawn(settings->table_error, TABLE_ERROR, &random);
    table->cup_error.x = given_or_drawn(settings->cup_error[0], CUP_ERROR, &random);
    table->cup_error.y = given_or_drawn(settings->cup_error[1], CUP_ERROR, &random);
}

struct plant *sim_open(const struct sim_start *start)
{
    struct sim *sim = allocated(calloc(1, sizeof *sim));
    sim->plant = (struct plant){&sim_ops, PLANT_SIM};
    sim->rig = draw_rig(start);
    sim->epoch = NAN;
    struct sim_steps steps = sim_steps_for(&sim->rig, start->settings->step);
    sim->step = steps.length;
    sim->slice = steps.per_slice * steps.length;
    sim->motion_lag = sim->rig.exact ? sim->slice : sim->slice / 2;

    bool held = start->angle && !start->unloaded;
    sim->cup = (struct carried_cup){.slice = sim->slice,
                                    .frequency_scale = draw_frequency_scale(start),
                                    .held = held,
                                    .jaws = held ? JAWS_CLOSE : JAWS_OPEN,
                                    .table.payload = &sim->cup.payload,
                                    .taken = true};
    sim_imu_init(&sim->imu, &sim->rig.imu, start, sim->slice, sim->motion_lag);
    sim_refill(&sim->plant, start->payload);
    draw_table(&sim->cup.table, start);
    sim_stage(&sim->plant, &start->rig->scene);

    const double *angle = start->angle ? start->angle : sim->rig.park;
    struct random rest = random_seeded(start->seed, STREAM_REST + 2 * start->run);
    if (sim->rig.exact)
        exact_arm_init(&sim->exact, sim->rig.robot.joint_count, angle, 1 / sim->rig.rate);
    else
        soft_arm_init(&sim->soft, &sim->rig, angle, steps, &rest);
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

void sim_stage(struct plant *plant, const struct scene *scene)
{
    table_stage(&((struct sim *)plant)->cup.table, scene);
}

void sim_drive(struct plant *plant, int joint, const struct sim_drive *drive)
{
    struct sim *sim = (struct sim *)plant;
    struct motor *motor = &sim->soft.motors[joint];
    if (drive->torque_on && !motor->drive.torque_on) {
        const double here = sim->soft.shaft.angle[joint];
        motor_hold(motor, &sim->rig.robot.servos[joint], here, here);
        motor->target_speed = 0;
    }
    sim->wired = true;
    motor->overloaded = 0; /* the emulated firmware keeps that count */
    motor->drive = *drive;
    const struct servo *servo = &sim->rig.robot.servos[joint];
    motor->drive.speed_cap = lesser(drive->speed_cap, lesser(servo->ramp_speed, servo->free_speed));
    motor->drive.accel_cap = lesser(drive->accel_cap, servo->ramp_accel);
    soft_arm_retune(&sim->soft);
}

void sim_jaws(struct plant *plant, enum jaws jaws)
{
    struct sim *sim = (struct sim *)plant;
    carried_cup_order(&sim->cup, jaws, sim->slice / 2);
}

bool sim_offers_cup(const struct plant *plant)
{
    const struct carried_cup *cup = &((const struct sim *)plant)->cup;
    return cup->held || table_offers(&cup->table, cup->motion.pose.position);
}

const struct rig *sim_drawn_rig(const struct plant *plant)
{
    return &((const struct sim *)plant)->rig;
}
