#include "sim/servo_health.h"

/* The thermal figures are estimates for a hobby servo. The overload rule is the STS3215's. */
#define ROOM 25.0           /* deg C */
#define STALL_WARMING 100.0 /* if it stalled for ever, deg C */
#define COOLING_TIME 300.0  /* s */
#define OVERLOAD_DUTY 0.8
#define OVERLOAD_TIME 2.0 /* s */
#define OVERLOAD_EFFORT 0.2

bool servo_health_update(struct servo_health *health, struct motor *motor,
                         const struct servo *servo, double dt)
{
    double heating = STALL_WARMING * square(motor_strain(motor, servo));
    health->warming += (heating - health->warming) * dt * (1 / COOLING_TIME);
    bool straining = motor->speed == 0 && fabs(motor_duty(motor, servo)) > OVERLOAD_DUTY;
    health->overloaded = straining ? health->overloaded + dt : 0;
    if (health->overloaded < OVERLOAD_TIME)
        return false;
    health->alarms |= ALARM_OVERLOAD;
    motor->drive.effort = OVERLOAD_EFFORT;
    return true;
}

void servo_health_report(const struct servo_health *health, const struct motor *motor,
                         const struct servo *servo, double supply, struct joint_reading *reading)
{
    reading->held_goal = motor->drive.goal;
    reading->torque_on = motor->drive.torque_on;
    reading->load = (float)motor_duty(motor, servo);
    reading->voltage = (float)(servo->voltage * supply);
    reading->temperature = (float)(ROOM + health->warming);
    reading->alarms = health->alarms;
}
