/* A scalar PID with a filtered derivative, an output limit and anti-windup. */
#pragma once

struct pid_gains {
    double kp;     /* rad/rad */
    double ki;     /* 1/s */
    double kd;     /* s */
    double filter; /* time constant of the derivative, s */
    double limit;  /* of the output, rad */
};

/* All zero is a PID at rest with no error. Set `error` to start without a derivative kick. */
struct pid {
    double error; /* the last one seen */
    double slope; /* of the error, filtered, per s */
    double p, i, d;
};

/* Advances by dt and gives the output. */
double pid_update(struct pid *pid, const struct pid_gains *gains, double error, double dt);

/* Takes new gains with no jump in the output: the integral makes up the difference. */
void pid_retune(struct pid *pid, const struct pid_gains *gains);
