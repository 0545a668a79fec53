/* From readings to an estimate of cup and liquid, and from a reference to the servos' goals. */
#pragma once

#include "control/controller.h"
#include "control/sensors.h"
#include "model/liquid.h"
#include "model/rig.h"

struct tracking_settings {
    char controller[NAME_SIZE];
    struct pid_gains gains;
    bool feedforward;
};

/* What the controller believes. */
struct estimate {
    struct joint_state joints;
    struct cup_motion cup;
    struct vec3 joint_axis; /* the cup's axis by the joints alone */
    double disagreement;    /* between IMU and joints, rad */
    double wave;            /* m */
    double spill_risk;
    double envelope;   /* bound on the wave if the cup stayed still from now on, m */
    struct pair slope; /* of the surface at the wall, along the base frame's x and y, m */
};

/* Where the arm should be now, and what feedback is doing about the difference. */
struct tracking_report {
    double reference_angle[JOINTS]; /* rad */
    struct vec3 reference_position; /* m */
    struct vec3 reference_axis;
    double tilt_error;                       /* estimated, rad */
    double error[2], p[2], i[2], d[2];       /* of joints 4 and 5, rad */
    double feedforward[JOINTS], sag[JOINTS]; /* added to the goals, rad */
};

/* Plain data with no pointers. */
struct tracking {
    struct estimate estimate;
    struct tracking_report report;
};

/* Which feedback may act. A correction that may not keeps its value, so nothing jumps. */
struct trust {
    bool imu;
    unsigned joints; /* mask */
};
