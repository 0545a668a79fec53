#include "sim/motor.h"

void motor_init(struct motor *motor, const struct servo *servo, double shaft, double load,
                double play)
{
    double side = fabs(load) > 1e-3 ? copysign(1, load) : play;
    *motor = (struct motor){
        .drive = {.torque_on = true,
                  .gain = 1,
                  .effort = 1,
                  .speed_cap = servo->free_speed,
                  .accel_cap = INFINITY},
        .angle = shaft + side * servo->backlash / 2 + load / servo->gear_stiffness,
        .per_step = servo->resolution > 0 ? 1 / servo->resolution : 0,
    };
    motor->target = motor_quantise(motor, servo, shaft + load / servo->stiffness);
    motor->drive.goal = motor->target;
}

/* Back EMF cancels this at the free speed. */
static double full_push(const struct servo *servo)
{
    return greater(servo->damping * servo->free_speed, servo->stall_torque);
}

void motor_tune(struct motor *motor, const struct servo *servo, double supply, double dt)
{
    bool on = motor->drive.torque_on;
    motor->dt = dt;
    motor->gain = on ? servo->stiffness * motor->drive.gain * supply : 0;
    motor->most_drive = full_push(servo) * motor->drive.effort * supply;
    motor->most_torque = servo->stall_torque * supply;
    motor->damping = servo->damping * (on ? 1 : LIMP_DAMPING);
    /*
     * The implicit midpoint rule for teeth and bearing adds this much to the shaft's inertia, which
     * keeps a light wrist stable. The motor gives it up, so that the two together weigh true.
     */
    double loss =
        servo->gear_stiffness * GEAR_LOSS_TIME + BEARING_SHARE * servo->friction / BEARING_SLIP;
    motor->shaft_inertia = dt * (dt * servo->gear_stiffness / 4 + loss / 2);
    double lent = motor->heavy_shaft ? 0 : motor->shaft_inertia;
    motor->inertia =
        greater(servo->rotor_inertia - lent, 2 * motor->shaft_inertia) + dt / 2 * motor->damping;
    motor->per_inertia = motor->stuck ? 0 : 1 / motor->inertia;
}

double motor_duty(const struct motor *motor, const struct servo *servo)
{
    return motor->push / full_push(servo);
}

void motor_ramp(struct motor *motor, double goal, double period)
{
    double left = goal - motor->target;
    double change = motor->drive.accel_cap * period;
    double can_stop = lesser(sqrt(2 * motor->drive.accel_cap * fabs(left)), fabs(left) / period);
    double wanted = copysign(lesser(can_stop, motor->drive.speed_cap), left);
    motor->target_speed = clamp(wanted, motor->target_speed - change, motor->target_speed + change);
    motor->target += period * motor->target_speed;
}
