/*
 * A geared position servo, told at its output. With e the goal less the encoder's angle, beyond a
 * dead zone of one step, and w the motor's speed:
 *
 *     drive    = stiffness e + derivative e' + min_drive sign(e) - damping w
 *     friction = (friction + load_friction |load|) (1 + stiction / (1 + (w / STRIBECK_SPEED)^2))
 *
 * The motor sticks while less than that acts on it. It turns the shaft through play and springy
 * teeth. The simulated plant integrates this, identify fits it, and the feed-forward inverts it.
 */
#pragma once

#include "base/scalar.h"

/* Both are fitted to recordings of an STS3215. */
#define STRIBECK_SPEED 0.085    /* at which half the stiction is gone, rad/s */
#define DERIVATIVE_FILTER 0.008 /* time constant of the D term, s */

/* Only doubles, so that keys, draws and fits can treat the members alike. */
struct servo {
    double stiffness;      /* the P term, N m/rad */
    double derivative;     /* the D term, N m s/rad */
    double min_drive;      /* added outside the dead zone, N m */
    double damping;        /* back EMF and viscous friction, on the motor's speed, N m s/rad */
    double rotor_inertia;  /* kg m^2 */
    double friction;       /* dry, with no load, N m */
    double load_friction;  /* more of it, as a share of the load */
    double stiction;       /* more again at rest, as a share of those two */
    double backlash;       /* whole play between motor and shaft, rad */
    double gear_stiffness; /* of the teeth once they touch, N m/rad */
    double link_stiffness; /* of what bends beyond the encoder, N m/rad; infinite if rigid */
    double stall_torque;   /* at the shaft, so after the gears' friction, N m */
    double free_speed;     /* with no load, rad/s */
    double ramp_speed;     /* most speed of the firmware's own way to a new goal, rad/s */
    double ramp_accel;     /* its most acceleration, rad/s^2; both are infinite for no limit */
    double resolution;     /* one step of the encoder on the shaft, and of a goal, rad */
    double delay;          /* from the tick that sends a goal until the servo acts on it, s */
    double voltage;        /* supply, V */
};

/* The same as an array. */
union servo_figures {
    struct servo servo;
    double at[sizeof(struct servo) / sizeof(double)];
};

/* A make of servo, as measured at one P gain and supply. */
struct servo_type {
    const char *name;
    int gain;         /* of `servo`, in the maker's units; 0 if its figures follow neither */
    int factory_gain; /* what a gain of 0 stands for */
    double base_play; /* more of it in an arm's first joint, which carries the whole arm, rad */
    struct servo servo;
};

/* The table, which ends with a row of no name. */
extern const struct servo_type servo_types[];

/* The figures of this type at a P gain and a supply in V. */
struct servo servo_of_type(const struct servo_type *type, int gain, double voltage);

/* `servo`, with each figure of `given` that is not NaN in place of its own. */
struct servo servo_overlaid(const struct servo *servo, const struct servo *given);

/* The same servo on another supply, V. */
struct servo servo_at_supply(const struct servo *servo, double voltage);

/* The dry friction at the motor's `speed`, while the teeth carry `load`; both N m. */
static inline double servo_friction(const struct servo *servo, double load, double speed)
{
    const double knee = STRIBECK_SPEED * STRIBECK_SPEED;
    return (servo->friction + servo->load_friction * fabs(load)) *
           (1 + servo->stiction * knee / (knee + speed * speed));
}

/* The steady drive of a servo whose goal leads its encoder by `error` rad, N m. */
static inline double servo_drive_at(const struct servo *servo, double error)
{
    double beyond = dead_zone(error, 2 * servo->resolution);
    return (servo->min_drive + servo->stiffness * servo->resolution) * (error - beyond) /
               (2 * servo->resolution) +
           servo->stiffness * beyond;
}

/* The steady lead of the goal over the encoder, rad, at which a servo drives with `torque`. */
static inline double servo_error_for(const struct servo *servo, double torque)
{
    /* Its first step past the dead zone brings the least drive with it. */
    double first = servo->min_drive + servo->stiffness * servo->resolution;
    return 2 * servo->resolution * clamp(torque / first, -1, 1) +
           dead_zone(torque, first) / servo->stiffness;
}

/* Of the teeth and of what lies beyond the encoder together, rad/(N m). */
static inline double servo_compliance(const struct servo *servo)
{
    return 1 / servo->gear_stiffness + 1 / servo->link_stiffness;
}

/*
 * The torque that giving the shaft `load` takes, to set against the stall torque, which already
 * allows for the friction that grows with load. `slip` rounds off the rest.
 */
static inline double servo_effort(const struct servo *servo, double load, double speed,
                                  double accel)
{
    const double slip = 0.02; /* rad/s */
    return load + servo->rotor_inertia * accel + servo->friction * clamp(speed / slip, -1, 1);
}
