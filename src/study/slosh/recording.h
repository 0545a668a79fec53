/* A cup's motion, recorded as poses by any robot, made smooth enough to give its accelerations. */
#pragma once

#include "math/lowpass_spline.h"
#include "model/motion.h"
#include "study/slosh/poses.h"

struct recording {
    double start;    /* the poses' first time, s */
    double duration; /* s */
    bool starts_at_rest, ends_at_rest;
    double from, to; /* where the motion is known: past an end that rests, short of another, s */
    size_t rows;
    double interval;    /* the usual one between rows, s */
    double longest_gap; /* that was bridged while the cup moved, s; or 0 */
    struct lowpass_spline position, axis;
    struct lowpass_spline across; /* the cup's x axis; none where spin does not matter */
    double position_change;       /* RMS, that smoothing made, m */
    double axis_change;           /* rad */
};

/*
 * Smoothing cuts off between `lowest` and `highest`, rad/s, or lower if the rate demands. Frees the
 * poses.
 */
bool recording_fit(struct recording *recording, struct poses *poses, bool with_spin, double lowest,
                   double highest, struct error *error);

/*
 * At a time from the start. After `to`, the cup stays still. Without spin, the cup's x axis is
 * carried on from `across`, with no twist.
 */
struct body_motion recording_at(const struct recording *recording, double time, struct vec3 across);

void recording_free(struct recording *recording);
