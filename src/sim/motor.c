#include "sim/motor.h"

/* The thermal figures are estimates for a hobby servo. The overload rule is the STS3215's. */
#define ROOM 25.0           /* deg C */
#define STALL_WARMING 100.0 /* if it stalled for ever, deg C */
#define COOLING_TIME 300.0  /* s */
#define OVERLOAD_DUTY 0.8
#define OVERLOAD_TIME 2.0 /* s */
#define OVERLOAD_EFFORT 0.2

void motor_init(struct motor *motor, const struct servo *servo, double shaft, double load,
                struct motor_rest rest)
{
    double side = fabs(load) > 1e-3 ? copysign(1, load) : rest.play;
    *motor = (struct motor){
        .drive = {.torque_on = true,
                  .gain = 1,
                  .effort = 1,
                  .speed_cap = lesser(servo->ramp_speed, servo->free_speed),
                  .accel_cap = servo->ramp_accel},
        .angle = shaft + side * servo->backlash / 2 + load / servo->gear_stiffness,
        .per_step = 1 / servo->resolution,
    };
    double sliding = servo_friction(servo, load, INFINITY) - BEARING_SHARE * servo->friction;
    double error = servo_error_for(servo, load + rest.friction * sliding);
    motor_hold(motor, servo, motor_quantise(motor, servo, shaft) + error, shaft);
}

void motor_hold(struct motor *motor, const struct servo *servo, double goal, double shaft)
{
    motor->drive.goal = motor->target = motor_quantise(motor, servo, goal);
    motor->error =
        dead_zone(motor->target - motor_quantise(motor, servo, shaft), servo->resolution);
}

/* Back EMF cancels this at the free speed. */
static double full_push(const struct servo *servo)
{
    return greater(servo->damping * servo->free_speed, servo->stall_torque);
}

/* What the motor makes for the shaft to get its stall torque. */
static double full_torque(const struct servo *servo)
{
    return servo->stall_torque * (1 + servo->load_friction);
}

void motor_tune(struct motor *motor, const struct servo *servo, double supply, double dt,
                double period)
{
    bool on = motor->drive.torque_on;
    double power = on ? supply : 0;
    motor->dt = dt;
    motor->period = period;
    motor->per_filter = 1 / (DERIVATIVE_FILTER + period);
    motor->gain = servo->stiffness * motor->drive.gain * power;
    motor->rate_gain = servo->derivative * power;
    motor->min_drive = servo->min_drive * power;
    motor->most_drive = full_push(servo) * motor->drive.effort * supply;
    motor->most_torque = full_torque(servo) * supply;
    motor->damping = servo->damping * (on ? 1 : LIMP_DAMPING);
    motor->spring = 1 / servo_compliance(servo);
    motor->flex = 1 / servo->link_stiffness;
    /*
     * The implicit midpoint rule for teeth and bearing adds this much to the shaft's inertia, which
     * keeps a light wrist stable. The motor gives it up, so that the two together weigh true.
     */
    double loss = motor->spring * GEAR_LOSS_TIME + BEARING_SHARE * servo->friction / BEARING_SLIP;
    motor->shaft_inertia = dt * (dt * motor->spring / 4 + loss / 2);
    double lent = motor->heavy_shaft ? 0 : motor->shaft_inertia;
    motor->inertia =
        greater(servo->rotor_inertia - lent, 2 * motor->shaft_inertia) + dt / 2 * motor->damping;
    motor->per_inertia = motor->stuck ? 0 : 1 / motor->inertia;
}

/* The signed share of the supply that the motor gets. */
static double motor_duty(const struct motor *motor, const struct servo *servo)
{
    return motor->push / full_push(servo);
}

double motor_strain(const struct motor *motor, const struct servo *servo)
{
    return fabs(motor->torque) / full_torque(servo);
}

bool motor_protect(struct motor *motor, const struct servo *servo, double dt)
{
    double heating = STALL_WARMING * square(motor_strain(motor, servo));
    motor->warming += (heating - motor->warming) * dt * (1 / COOLING_TIME);
    bool straining = motor->speed == 0 && fabs(motor_duty(motor, servo)) > OVERLOAD_DUTY;
    motor->overloaded = straining ? motor->overloaded + dt : 0;
    if (motor->overloaded < OVERLOAD_TIME)
        return false;
    motor->alarms |= ALARM_OVERLOAD;
    motor->drive.effort = OVERLOAD_EFFORT;
    return true;
}

void motor_report(const struct motor *motor, const struct servo *servo, double supply,
                  struct joint_reading *reading)
{
    reading->held_goal = motor->drive.goal;
    reading->torque_on = motor->drive.torque_on;
    reading->load = (float)motor_duty(motor, servo);
    reading->voltage = (float)(servo->voltage * supply);
    reading->temperature = (float)(ROOM + motor->warming);
    reading->alarms = motor->alarms;
}

void motor_ramp(struct motor *motor, double goal)
{
    double left = goal - motor->target, period = motor->period;
    double change = motor->drive.accel_cap * period;
    double can_stop = lesser(sqrt(2 * motor->drive.accel_cap * fabs(left)), fabs(left) / period);
    double wanted = copysign(lesser(can_stop, motor->drive.speed_cap), left);
    motor->target_speed = clamp(wanted, motor->target_speed - change, motor->target_speed + change);
    motor->target += period * motor->target_speed;
}
