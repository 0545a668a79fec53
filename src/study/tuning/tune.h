/* PID gains for the wrist, worked out on the rig's linear model for every payload. */
#pragma once

#include "settings/settings.h"

#define TUNE_GAIN_MARGIN 6.0            /* dB */
#define TUNE_PHASE_MARGIN (45 * DEGREE) /* rad */

enum { STEP_POINTS = 150 };
#define STEP_PERIOD (1.5 / (STEP_POINTS - 1)) /* between those, s */

/* The worst over both wrist joints, and over payloads from empty jaws to a brimming cup. */
struct margins {
    double gain;        /* dB; infinite if the phase never reaches 180 deg, negative if unstable */
    double phase;       /* rad */
    double sensitivity; /* the most that feedback magnifies a disturbance */
};

/* How some gains do. The step is of the cup's tilt, with the profile's cup, at the slower joint. */
struct tuning {
    struct pid_gains gains;
    struct margins margins;
    double step[STEP_POINTS];
    double settling;  /* to within 5 %, s; infinite if not within the points */
    double overshoot; /* share of the step */
};

/* Judges the settings' gains and finds better ones. False for a rig with no soft servos. */
bool tune(const struct settings *settings, struct tuning *before, struct tuning *after,
          struct error *error);
