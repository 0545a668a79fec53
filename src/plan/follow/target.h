/* Where a live target is going, judged from where it has been. */
#pragma once

#include <stdbool.h>

#include "math/vector.h"

enum { FORECASTS = 4 };

/* Plain data, which starts as {0}. */
struct target_track {
    bool any;
    double time;                 /* of the last target, s */
    struct vec3 last;            /* m */
    double pace;                 /* the usual distance from one target to the next, m */
    struct vec3 place, velocity; /* filtered, m and m/s */
    struct vec3 mean;            /* m */

    /* What each of two rivals has foretold, oldest first, and its mean square error, m^2. */
    struct vec3 by_velocity[FORECASTS], by_mean[FORECASTS];
    double velocity_error, mean_error;
    double foretold; /* when the newest were, s */
};

struct target_guess {
    struct vec3 place, velocity; /* m, m/s */
};

#define TARGET_FURTHEST 100.0 /* m */

/* The same way from the base, but no further than that along any axis. NaN unless it is finite. */
struct vec3 target_brought_in(struct vec3 target);

/* Times must not fall. */
void target_add(struct target_track *track, double time, struct vec3 place);

/*
 * A steady motion is carried on. A jump is taken as it is. Jitter and shaking give way to their
 * mean. Once the targets cease, it is the last of them, at rest.
 */
struct target_guess target_guess(const struct target_track *track, double now);
