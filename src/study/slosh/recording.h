/* A cup's motion, recorded as poses by any robot, made smooth enough to give its accelerations. */
#pragma once

#include "base/error.h"
#include "math/lowpass_spline.h"
#include "model/motion.h"

struct recording {
    double start;    /* the file's first time, s */
    double duration; /* s */
    bool starts_at_rest, ends_at_rest;
    double from, to; /* where the motion is known: past an end that rests, short of another, s */
    size_t rows;
    double interval;    /* the usual one between rows, s */
    double longest_gap; /* that was bridged while the cup moved, s; or 0 */
    struct lowpass_spline position, axis;
    double position_change; /* RMS, that smoothing made, m */
    double axis_change;     /* rad */
};

/* Smoothing cuts off between `lowest` and `highest`, rad/s, or lower if the rate demands. */
bool recording_read(struct recording *recording, const char *path, double lowest, double highest,
                    struct error *error);

/* At a time from the start. After `to`, the cup stays still. */
struct cup_motion recording_at(const struct recording *recording, double time);

void recording_free(struct recording *recording);
