/* The waves that a recorded motion raises in a payload. */
#pragma once

#include "model/payload.h"
#include "study/slosh/recording.h"

#define SLOSH_STEP 0.001 /* s */

enum { SLOSH_WARNINGS = 8 };

/* Times are on the poses' own clock. */
struct slosh {
    const struct payload *payload;
    struct recording recording;

    struct wave_peak peak;
    double peak_time; /* of the highest wave, s */
    double residual;  /* after the last pose, m; NaN if the cup still moves then */
    double tilt;      /* the greatest, rad */
    double least_force, least_force_time; /* along the axis, m/s^2; s */
    bool in_range;                        /* of the model */
    struct error warnings[SLOSH_WARNINGS];
    int warning_count;
};

/* Smooths the motion, and frees the poses. If it succeeds, release `recording` afterwards. */
bool slosh_open(struct slosh *slosh, const struct payload *payload, struct poses *poses,
                struct error *error);

/* Takes the wave, m, at each step from the first pose on. */
typedef void slosh_watch(void *context, double time, double wave);

/* Fills in the figures and warnings. `watch` may be NULL. */
void slosh_run(struct slosh *slosh, slosh_watch *watch, void *context);
