/*
 * One simulated servo. Its position loop reads an encoder on the output shaft, and its motor drives
 * that shaft through play and springy teeth.
 */
#pragma once

#include "sim/sim.h"

#define GEAR_LOSS_TIME 0.002 /* the teeth's damping over their stiffness, s */
#define BEARING_SHARE 0.1    /* of the dry friction, which acts on the shaft's side of the play */
#define BEARING_SLIP 0.05    /* the speed at which that friction is full, rad/s */
#define LIMP_DAMPING 0.1     /* share of the damping that is left without back EMF */

struct motor {
    struct sim_drive drive;
    double target, target_speed; /* the servo's own ramp to its goal; rad, rad/s */
    double angle, speed;         /* on the motor's side of the play, told at the output */
    double push;                 /* the motor's torque if it stood still, N m */
    double torque;               /* made by the motor, N m */
    bool stuck;
    bool heavy_shaft; /* borrows inertia only in a pose that leaves it light */
    /* Worked out by motor_tune(), for one length of step: */
    double dt;            /* s */
    double per_step;      /* encoder steps per rad; 0 for an exact encoder */
    double gain;          /* N m/rad */
    double most_drive;    /* at full duty and no speed, N m */
    double most_torque;   /* N m */
    double damping;       /* N m s/rad */
    double shaft_inertia; /* lent to the shaft, kg m^2: see motor_tune() */
    double inertia, per_inertia;
};

/* At rest under `load` N m. With no load the motor stands at `play`, -1 to 1, across the gap. */
void motor_init(struct motor *motor, const struct servo *servo, double shaft, double load,
                double play);

/* Call when the drive or the supply, a share of nominal, has changed. */
void motor_tune(struct motor *motor, const struct servo *servo, double supply, double dt);

static inline double motor_quantise(const struct motor *motor, const struct servo *servo,
                                    double angle)
{
    return motor->per_step > 0 ? servo->resolution * (double)lrint(angle * motor->per_step) : angle;
}

/* The signed share of the supply that the motor gets. */
double motor_duty(const struct motor *motor, const struct servo *servo);

/* One period of the target's ramp, where the drive caps its acceleration. */
void motor_ramp(struct motor *motor, double goal, double period);

/*
 * One pass of the servo's firmware, whose drive holds for `period`. The servo's stated damping
 * already includes the lag of that hold, so the shaft is read half a period ahead.
 */
static inline void motor_control(struct motor *motor, const struct servo *servo, double goal,
                                 double shaft, double shaft_speed, double period)
{
    if (motor->drive.accel_cap < INFINITY) {
        motor_ramp(motor, goal, period);
    } else {
        double reach = motor->drive.speed_cap * period;
        motor->target = clamp(goal, motor->target - reach, motor->target + reach);
    }
    double error = motor->target - motor_quantise(motor, servo, shaft + period / 2 * shaft_speed);
    double asked = fabs(error) > 1.5 * servo->resolution ? motor->gain * error : 0; /* dead band */
    motor->push = clamp(asked, -motor->most_drive, motor->most_drive);
}

/* Advances the motor one step, and gives the mean torque on the shaft, N m. */
static inline double motor_step(struct motor *motor, const struct servo *servo, double shaft,
                                double shaft_speed)
{
    double dt = motor->dt;
    motor->torque =
        clamp(motor->push - motor->damping * motor->speed, -motor->most_torque, motor->most_torque);

    double twist = motor->angle - shaft + (GEAR_LOSS_TIME + dt / 2) * (motor->speed - shaft_speed);
    double teeth = servo->gear_stiffness * dead_zone(twist, servo->backlash / 2);
    double momentum = motor->inertia * motor->speed + dt * (motor->torque - teeth);
    double speed =
        dead_zone(momentum, dt * (1 - BEARING_SHARE) * servo->friction) * motor->per_inertia;
    motor->angle += dt / 2 * (motor->speed + speed);
    motor->speed = speed;
    return teeth - BEARING_SHARE * servo->friction * clamp(shaft_speed * (1 / BEARING_SLIP), -1, 1);
}
