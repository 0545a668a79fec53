/*
 * Joint motion as knots, with a quintic between each two that matches their angles, speeds and
 * accelerations. Any spline of degree five is exactly the track of its values at its own knots.
 */
#pragma once

#include <stddef.h>

#include "math/spline.h"
#include "model/motion.h"

struct knot {
    double time; /* since the track began, s */
    struct joint_state joints;
};

/* Starts as {0}. Times rise from zero, and the first and last knots are at rest. */
struct trajectory {
    struct knot *knots;
    size_t count, capacity;
};

/* The motion between two knots. */
struct span {
    double from, to; /* s */
    struct quintic joints[MAX_JOINTS];
};

void trajectory_add(struct trajectory *track, double time, const struct joint_state *joints);
void trajectory_free(struct trajectory *track);

/* The same angles, passed at a pace that makes it last this long. */
void trajectory_stretch(struct trajectory *track, double duration);

static inline double trajectory_duration(const struct trajectory *track)
{
    return track->count ? track->knots[track->count - 1].time : 0;
}

/* At any time: at rest before the first knot and after the last. */
struct joint_state trajectory_at(const struct trajectory *track, double time);

void span_between(struct span *span, const struct knot *from, const struct knot *to);
void span_at(const struct span *span, double time, struct joint_state *joints);

struct joint_state joints_at_rest(const double angle[MAX_JOINTS]);
