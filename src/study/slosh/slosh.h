/* The waves that a recorded motion raises in a cup. */
#pragma once

#include <stdio.h>

#include "model/liquid.h"
#include "study/slosh/recording.h"

#define SLOSH_STEP 0.001 /* s */
#define SLOSH_AFTER                                                                                \
    1.0 /* the liquid is followed for this long after the cup has come to rest, s                  \
         */

enum { SLOSH_WARNINGS = 8 };

/* Times are on the file's own clock. */
struct slosh {
    struct cup cup;
    bool fine;
    struct liquid_model model;
    struct recording recording;

    double peak, peak_time; /* m; s */
    double residual;        /* after the last pose, m; NaN if the cup still moves then */
    double tilt;            /* the greatest, rad */
    double least_force, least_force_time; /* along the axis, m/s^2; s */
    bool in_range;                        /* of the model */
    struct error warnings[SLOSH_WARNINGS];
    int warning_count;
};

/* Reads the motion. If it succeeds, release `recording` afterwards. */
bool slosh_open(struct slosh *slosh, const char *path, const struct cup *cup, bool fine,
                struct error *error);

/* Fills in the figures and warnings, and writes t,wave_mm to `csv` unless that is NULL. */
void slosh_run(struct slosh *slosh, FILE *csv);
