/* What a profile's `expect:` demands of a trial. */
#pragma once

#include "model/robot.h"

enum { BOUNDS_MAX = 32, BOUND_TEXT_SIZE = 48 };

struct figure;
struct signal;

/* On a figure, or on a signal at every tick from the start of the profile's steps. */
struct bound {
    char name[NAME_SIZE], min_text[BOUND_TEXT_SIZE], max_text[BOUND_TEXT_SIZE]; /* as written */
    const struct figure *figure; /* one of these two is set */
    const struct signal *signal;
    double min, max; /* in the unit of the figure's or signal's name; infinite where not given */
};

struct expectations {
    struct bound bounds[BOUNDS_MAX];
    int count;
    char fault[NAME_SIZE]; /* the fault that must stop the trial, or empty */
    double within;         /* s after `onset`; infinite for any time */
    double onset;          /* of the first injected fault, since the steps began, s */
};
