/* One simulated servo: its firmware, motor and gears, by the equations of model/servo.h. */
#pragma once

#include "sim/sim.h"

#define GEAR_LOSS_TIME 0.002 /* the teeth's damping over their stiffness, s */
#define BEARING_SHARE 0.1    /* of the unloaded friction, on the shaft's side of the play */
#define BEARING_SLIP 0.05    /* the speed at which that friction is full, rad/s */
#define LIMP_DAMPING 0.1     /* share of the damping that is left without back EMF */

struct motor {
    struct sim_drive drive;
    double target, target_speed; /* the servo's own ramp to its goal; rad, rad/s */
    double error;                /* as the D term's filter remembers it, rad */
    double angle, speed;         /* on the motor's side of the play, told at the output */
    double push;                 /* the motor's torque if it stood still, N m */
    double torque;               /* made by the motor, N m */
    double bend;                 /* by which the encoder is ahead of the link, rad */
    bool stuck;
    bool heavy_shaft;  /* borrows inertia only in a pose that leaves it light */
    double warming;    /* above the room, deg C */
    double overloaded; /* for how long, s */
    uint16_t alarms;   /* latched until torque goes off */
    /* Worked out by motor_tune(), for one length of step and one period of the firmware: */
    double dt, period;    /* s */
    double per_step;      /* encoder steps per rad */
    double per_filter;    /* 1/s */
    double gain;          /* N m/rad */
    double rate_gain;     /* N m s/rad */
    double min_drive;     /* N m */
    double most_drive;    /* at full duty and no speed, N m */
    double most_torque;   /* N m */
    double damping;       /* N m s/rad */
    double spring;        /* from motor to link, N m/rad */
    double flex;          /* from encoder to link, rad/(N m) */
    double shaft_inertia; /* lent to the shaft, kg m^2: see motor_tune() */
    double inertia, per_inertia;
};

/* Where a motor has come to rest, which its history decides. Each is from -1 to 1. */
struct motor_rest {
    double play;     /* across the gap, if no load closes it */
    double friction; /* the share of it that the drive works against, or is helped by */
};

/* At rest under `load` N m, with the goal that holds it there. */
void motor_init(struct motor *motor, const struct servo *servo, double shaft, double load,
                struct motor_rest rest);

/* Makes `goal` the one that it has long had, with its shaft where it is. */
void motor_hold(struct motor *motor, const struct servo *servo, double goal, double shaft);

/* Call when the drive or the supply, a share of nominal, has changed. */
void motor_tune(struct motor *motor, const struct servo *servo, double supply, double dt,
                double period);

static inline double motor_quantise(const struct motor *motor, const struct servo *servo,
                                    double angle)
{
    return servo->resolution * (double)lrint(angle * motor->per_step);
}

/* Warms it for `dt` seconds, and protects it from overload. True if it must then be retuned. */
bool motor_protect(struct motor *motor, const struct servo *servo, double dt);

/* What the servo reports beside its angle. */
void motor_report(const struct motor *motor, const struct servo *servo, double supply,
                  struct joint_reading *reading);

/* The motor's torque as a share of the most that it has. */
double motor_strain(const struct motor *motor, const struct servo *servo);

/* One period of the target's ramp, where the drive caps its acceleration. */
void motor_ramp(struct motor *motor, double goal);

/*
 * One pass of the servo's firmware, whose drive holds for a period. The servo's stated figures
 * already include the lag of that hold, so the shaft is read half a period ahead.
 */
static inline void motor_control(struct motor *motor, const struct servo *servo, double goal,
                                 double shaft, double shaft_speed)
{
    if (motor->drive.accel_cap < INFINITY) {
        motor_ramp(motor, goal);
    } else {
        double reach = motor->drive.speed_cap * motor->period;
        motor->target = clamp(goal, motor->target - reach, motor->target + reach);
    }
    double read =
        motor_quantise(motor, servo, shaft + motor->bend + motor->period / 2 * shaft_speed);
    double error = dead_zone(motor->target - read, servo->resolution);
    /* The filter stops short of its end, or its decay would reach the slow subnormal numbers. */
    double rate = dead_zone(error - motor->error, 1e-12) * motor->per_filter;
    motor->error += rate * motor->period;
    double asked = motor->gain * error + motor->rate_gain * rate +
                   motor->min_drive * clamp(error * motor->per_step, -1, 1);
    motor->push = clamp(asked, -motor->most_drive, motor->most_drive);
}

/*
 * Advances the motor one step, and gives the mean torque on the shaft, N m. A link is taken as
 * straight under its steady `load`: calibration takes that sag into the joints' zeros.
 */
static inline double motor_step(struct motor *motor, const struct servo *servo, double shaft,
                                double shaft_speed, double load)
{
    double dt = motor->dt, play = servo->backlash / 2, bearing = BEARING_SHARE * servo->friction;
    motor->torque =
        clamp(motor->push - motor->damping * motor->speed, -motor->most_torque, motor->most_torque);

    double twist = motor->angle - shaft + motor->flex * load;
    double ahead = (GEAR_LOSS_TIME + dt / 2) * (motor->speed - shaft_speed);
    double teeth = motor->spring * dead_zone(twist + ahead, play);
    motor->bend = motor->flex * (motor->spring * dead_zone(twist, play) - load);

    /* Friction as an impulse that stops the motor if it can, and else opposes it in full. */
    double friction = servo_friction(servo, teeth, motor->speed) - bearing;
    double momentum = motor->inertia * motor->speed + dt * (motor->torque - teeth);
    double speed = dead_zone(momentum, dt * friction) * motor->per_inertia;
    motor->angle += dt / 2 * (motor->speed + speed);
    motor->speed = speed;
    return teeth - bearing * clamp(shaft_speed * (1 / BEARING_SLIP), -1, 1);
}
