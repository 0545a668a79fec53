/* How far two trials' signals part, once both are counted from their first motion. */
#pragma once

#include <jansson.h>

#include "base/error.h"

/* In the signal's unit. Both are NaN if either log lacks it. */
struct signal_gap {
    double rms, most;
};

/* Over the time that both cover, at the baseline's samples, with the other's interpolated. */
bool signal_gaps(const json_t *baseline, const json_t *other, const char *const *names,
                 size_t count, struct signal_gap *gaps, struct error *error);
