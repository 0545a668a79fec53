#include "control/pid.h"

#include "base/scalar.h"

double pid_update(struct pid *pid, const struct pid_gains *gains, double error, double dt)
{
    /* The slope stops short of zero, or its decay would reach the slow subnormal numbers. */
    pid->slope += dead_zone(error - pid->error - pid->slope * dt, 1e-15) / (gains->filter + dt);
    pid->error = error;
    pid->p = gains->kp * error;
    pid->d = gains->kd * pid->slope;

    /* The integral grows only as far as the output has room, and is never pushed back by it. */
    double others = pid->p + pid->d;
    double low = lesser(pid->i, -gains->limit - others);
    double high = greater(pid->i, gains->limit - others);
    pid->i = clamp(pid->i + gains->ki * error * dt, low, high);
    pid->i = clamp(pid->i, -gains->limit, gains->limit);
    return clamp(others + pid->i, -gains->limit, gains->limit);
}

void pid_retune(struct pid *pid, const struct pid_gains *gains)
{
    double before = pid->p + pid->d;
    pid->p = gains->kp * pid->error;
    pid->d = gains->kd * pid->slope;
    pid->i += before - pid->p - pid->d;
}
