/* The curve that a step asks the centre of the surface to follow. */
#pragma once

#include <stddef.h>

#include "math/vector.h"

enum path_kind { PATH_LINE, PATH_LOOP, PATH_SPLINE };

enum { PATH_ORDERS = 5 };

/* A point and its first four derivatives: the cup's tilt follows the second. */
struct path_point {
    struct vec3 d[PATH_ORDERS];
};

/* Plain data. A spline's control points are kept beside it. */
struct path_shape {
    enum path_kind kind;
    int controls;         /* SPLINE: how many control points */
    struct vec3 from, to; /* m */
    /* LOOP: from + sine sin(a) + versine (1 - cos(a)) + twice sin(2 a), for a from 0 to angle */
    struct vec3 sine, versine, twice; /* m */
    double angle;                     /* rad */
};

struct path {
    struct path_shape shape;
    struct vec3 *controls;
    struct vec3 *outline; /* the corridor is measured from the lines between these; may be NULL */
    size_t outline_count;
    double length; /* m */
    int pieces;    /* it is nearly straight over each of this many equal parts */
};

/* At `progress` from 0 to 1, with derivatives by progress. */
struct path_point path_at(const struct path_shape *shape, const struct vec3 *controls,
                          double progress);

/* The same with derivatives by time, given the progress and its own derivatives. */
struct path_point path_travelled(const struct path_shape *shape, const struct vec3 *controls,
                                 const double progress[PATH_ORDERS]);

struct path path_line(struct vec3 from, struct vec3 to);

/* Anticlockwise about `normal` for positive turns. `centre` is in the plane through `from`. */
struct path path_circle(struct vec3 from, struct vec3 centre, struct vec3 normal, double turns);

/* A figure of eight that crosses itself at `from`, and reaches `along` and `across` each way. */
struct path path_eight(struct vec3 from, struct vec3 along, struct vec3 across, double turns);

/*
 * A smooth curve from `from` through each point, which keeps within half the corridor of the
 * straight lines between them. Its progress runs slower round corners.
 */
struct path path_through(struct vec3 from, const struct vec3 *points, size_t count,
                         double corridor);

/* The same for points that may be dense, rounded or noisy. It passes near them, and ends on the
 * last. */
struct path path_along(struct vec3 from, const struct vec3 *points, size_t count, double corridor);

void path_free(struct path *path);

/*
 * The distance from the outline, m, or any smaller figure than `known` if it is less than that.
 * `near` starts at 0, and keeps the place between calls for points in order.
 */
double path_distance(const struct path *path, struct vec3 point, double known, size_t *near);

double distance_from_line(struct vec3 point, struct vec3 from, struct vec3 to);
