/* What a simulated servo reports beside its angle, and how it protects itself. */
#pragma once

#include "sim/motor.h"

struct servo_health {
    double warming;    /* above the room, deg C */
    double overloaded; /* for how long, s */
    uint16_t alarms;   /* latched until torque goes off */
};

/* Accounts for `dt` seconds at the motor's present effort. True if the motor must be retuned. */
bool servo_health_update(struct servo_health *health, struct motor *motor,
                         const struct servo *servo, double dt);

void servo_health_report(const struct servo_health *health, const struct motor *motor,
                         const struct servo *servo, double supply, struct joint_reading *reading);
