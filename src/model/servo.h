/* A position servo: a spring and damper between its goal and its shaft. All at the output. */
#pragma once

#include "base/scalar.h"

struct servo {
    double stiffness;      /* N m/rad */
    double damping;        /* back EMF and viscous friction, on the motor's speed, N m s/rad */
    double rotor_inertia;  /* kg m^2 */
    double friction;       /* dry, N m */
    double backlash;       /* whole play between motor and shaft, rad */
    double gear_stiffness; /* of the teeth once they touch, N m/rad */
    double stall_torque;   /* N m */
    double free_speed;     /* with no load, rad/s */
    double resolution;     /* one step of the encoder on the shaft, and of a goal, rad */
    double delay;          /* from the tick that sends a goal until the servo acts on it, s */
    double voltage;        /* nominal supply, V */
};

/* The most torque the servo has at this speed, N m: a straight line from stall to free speed. */
static inline double servo_torque_limit(const struct servo *servo, double speed)
{
    return servo->stall_torque * greater(0, 1 - fabs(speed) / servo->free_speed);
}

/* The torque the motor must make to give the shaft `load`; `slip` rounds off the dry friction. */
static inline double servo_effort(const struct servo *servo, double load, double speed,
                                  double accel)
{
    const double slip = 0.02; /* rad/s */
    return load + servo->rotor_inertia * accel + servo->friction * clamp(speed / slip, -1, 1);
}
