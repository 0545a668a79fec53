#include "emulator/stepper.h"

static double angle_of(const struct stepper *stepper)
{
    return stepper->world->sensors.joints[stepper->joint].angle;
}

static const struct sim_drive *drive_of(const struct stepper *stepper)
{
    return &stepper->world->drives[stepper->joint];
}

bool stepper_is_on(const struct stepper *stepper)
{
    return drive_of(stepper)->torque_on;
}

bool stepper_is_moving(const struct stepper *stepper)
{
    return stepper_is_on(stepper) &&
           fabs(drive_of(stepper)->goal - angle_of(stepper)) > 0.3 * DEGREE;
}

double stepper_position(const struct stepper *stepper)
{
    return (angle_of(stepper) - stepper->zero) * stepper->gear / (2 * M_PI);
}

double stepper_goal(const struct stepper *stepper)
{
    return (drive_of(stepper)->goal - stepper->zero) * stepper->gear / (2 * M_PI);
}

static void drive(struct stepper *stepper, bool on, double goal, double speed, double accel)
{
    /* One tick of the rig's servo delay is the ramp to each target, which here really happens. */
    world_drive(stepper->world, stepper->joint, &(struct sim_drive){on, goal, 1, 1, speed, accel},
                1 / stepper->world->settings->rig.rate);
}

void stepper_switch(struct stepper *stepper, bool on)
{
    on = on && !stepper->stalled;
    if (on != stepper_is_on(stepper))
        drive(stepper, on, angle_of(stepper), INFINITY, INFINITY);
}

void stepper_move(struct stepper *stepper, double turns, double speed, double ramp)
{
    double per_rpm = 2 * M_PI / 60 / fabs(stepper->gear);
    if (stepper_is_on(stepper) && !stepper->drops_target)
        drive(stepper, true, stepper->zero + 2 * M_PI * turns / stepper->gear, speed * per_rpm,
              ramp * per_rpm);
    stepper->drops_target = false;
}

void stepper_halt(struct stepper *stepper)
{
    if (stepper_is_moving(stepper))
        drive(stepper, true, angle_of(stepper), INFINITY, INFINITY);
}

void stepper_put_counts(struct stepper *stepper, double counts, int count, uint16_t *words)
{
    uint64_t bits = (uint64_t)(llround(counts) + (stepper->tears ? 0x10000 : 0));
    stepper->tears = false;
    for (int i = 0; i < count; i++)
        words[i] = (uint16_t)(bits >> 16 * (count - 1 - i));
}
