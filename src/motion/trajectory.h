/*
 * Joint motion as knots, with a quintic between each two that matches their angles, speeds and
 * accelerations. Any spline of degree three or five is exactly the trajectory of its values at its
 * own knots. Joints that the robot does not have are zero.
 */
#pragma once

#include <stddef.h>

#include "math/spline.h"
#include "model/motion.h"

struct knot {
    double time; /* since the trajectory began, s */
    struct joint_state joints;
};

/* Starts as {0}. Times rise from zero. */
struct trajectory {
    struct knot *knots;
    size_t count, capacity;
};

/* The motion between two knots. */
struct span {
    double from, to; /* s */
    struct quintic joints[MAX_JOINTS];
};

void trajectory_add(struct trajectory *trajectory, double time, const struct joint_state *joints);
void trajectory_append(struct trajectory *trajectory, const struct trajectory *more);
void trajectory_copy(struct trajectory *trajectory, const struct trajectory *from);
void trajectory_free(struct trajectory *trajectory);

/* The same angles, passed at a pace that makes it last this long. */
void trajectory_stretch(struct trajectory *trajectory, double duration);

/* Adds a minimum-jerk offset, to set out as `start` does and to reach `end`, unless NULL. */
void trajectory_blend(struct trajectory *trajectory, const struct joint_state *start,
                      const double *end);

/* Replaces it by a spline's knots, but for the first and last, which are given exactly. */
void trajectory_of_spline(struct trajectory *trajectory, const struct spline *spline,
                          const struct joint_state *first, const struct joint_state *last);

static inline const struct knot *trajectory_end(const struct trajectory *trajectory)
{
    return &trajectory->knots[trajectory->count - 1];
}

static inline double trajectory_duration(const struct trajectory *trajectory)
{
    return trajectory->count ? trajectory_end(trajectory)->time : 0;
}

/* At any time: before the first knot and after the last, it gives those. */
struct joint_state trajectory_at(const struct trajectory *trajectory, double time);

void span_between(struct span *span, const struct knot *from, const struct knot *to);
void span_at(const struct span *span, double time, struct joint_state *joints);

static inline bool joints_are_at_rest(const struct joint_state *joints)
{
    for (int j = 0; j < MAX_JOINTS; j++)
        if (joints->speed[j] != 0 || joints->accel[j] != 0)
            return false;
    return true;
}

/* On a spline with a coordinate for each joint. */
struct joint_state joints_on_spline(const struct spline *spline, double x);
