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
