/* The feedback law on the cup's orientation error, chosen from a table by name. */
#pragma once

struct pid_gains {
    double kp;     /* rad/rad */
    double ki;     /* 1/s */
    double kd;     /* s */
    double filter; /* time constant of the derivative, s */
    double limit;  /* of the output, rad */
};
