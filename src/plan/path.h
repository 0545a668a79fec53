/* The curve that a step asks the centre of the surface to follow. */
#pragma once

#include <stddef.h>

#include "math/spline.h"
#include "motion/constraint.h"
#include "motion/trajectory.h"

enum path_kind { PATH_LINE, PATH_LOOP, PATH_SPLINE };

enum { PATH_ORDERS = 5 };

/* A point and its first four derivatives: the cup's tilt follows the second. */
struct path_point {
    struct vec3 d[PATH_ORDERS];
};

/* sine sin(a) + versine (1 - cos(a)) + twice sin(2 a): a circle, or a figure of eight. */
struct loop_shape {
    struct vec3 sine, versine, twice; /* m */
};

/* Release with path_free(). */
struct path {
    enum path_kind kind;
    struct vec3 from, to;   /* m */
    struct loop_shape loop; /* LOOP */
    double angle;           /* LOOP: that it runs to, rad */
    struct spline spline;   /* SPLINE */
    struct vec3 *outline;   /* the corridor is measured from the lines between these; may be NULL */
    size_t outline_count;
    double length; /* m */
    int pieces;    /* it is nearly straight over each of this many equal parts */
};

/* At `progress` from 0 to 1, with derivatives by progress. */
struct path_point path_at(const struct path *path, double progress);

/* The same with derivatives by time, given the progress and its own derivatives. */
struct path_point path_travelled(const struct path *path, const double progress[PATH_ORDERS]);

/* Along a spline in joint space. `jerk` may be NULL. */
struct joint_state joints_travelled(const struct spline *path, const double progress[ORDERS],
                                    double jerk[MAX_JOINTS]);

struct path path_line(struct vec3 from, struct vec3 to);
struct path path_loop(struct vec3 from, struct loop_shape loop, double turns);

/*
 * A smooth curve from `from` through each point, which keeps within half the corridor of the
 * straight lines between them. Its progress runs slower round corners.
 */
struct path path_through(struct vec3 from, const struct vec3 *points, size_t count,
                         double corridor);

/* The same for points that may be dense, rounded or noisy. It passes near them, to the last. */
struct path path_along(struct vec3 from, const struct vec3 *points, size_t count, double corridor);

void path_free(struct path *path);

/*
 * The nearest line of the outline, or any that is within `known` metres. `near` starts at 0, and
 * keeps the place between calls for points in order.
 */
struct chord path_nearest(const struct path *path, struct vec3 point, double known, size_t *near);
