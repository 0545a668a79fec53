/* Piecewise polynomials: a quintic between two states, and the uniform B-spline. */
#pragma once

#include <stdbool.h>

#include "math/cholesky.h"
#include "math/vector.h"

/* A value and its first two derivatives. */
struct slopes {
    double value, first, second;
};

/* c[0] + c[1] t + ... + c[5] t^5 */
struct quintic {
    double c[6];
};

/* The quintic that has these values and derivatives at t = 0 and at t = span. */
static inline struct quintic quintic_between(struct slopes from, struct slopes to, double span)
{
    double per = 1 / span;
    double gap = (((to.value - from.value) * per - from.first) * per - from.second / 2) * per;
    double first = ((to.first - from.first) * per - from.second) * per;
    double second = (to.second - from.second) * per;
    return (struct quintic){
        {from.value, from.first, from.second / 2, 10 * gap - 4 * first + second / 2,
         (7 * first - 15 * gap - second) * per, (6 * gap - 3 * first + second / 2) * per * per}};
}

static inline struct slopes quintic_at(const struct quintic *quintic, double t)
{
    const double *c = quintic->c;
    return (struct slopes){c[0] + t * (c[1] + t * (c[2] + t * (c[3] + t * (c[4] + t * c[5])))),
                           c[1] + t * (2 * c[2] + t * (3 * c[3] + t * (4 * c[4] + t * 5 * c[5]))),
                           2 * c[2] + t * (6 * c[3] + t * (12 * c[4] + t * 20 * c[5]))};
}

static inline double quintic_third(const struct quintic *quintic, double t)
{
    const double *c = quintic->c;
    return 6 * c[3] + t * (24 * c[4] + t * 60 * c[5]);
}

/* The greatest size of the third derivative from t = 0 to span. */
double quintic_peak_third(const struct quintic *quintic, double span);

enum { SPLINE_REACH = 6 }; /* the most control points that shape one span */

/* A uniform B-spline over 0 to `length`, with any number of coordinates. */
struct spline {
    int degree; /* 3 or 5 */
    int spans;  /* span i is shaped by control points i to i + degree */
    int width;  /* coordinates of each point */
    double length;
    double *points; /* spline_points() x width, owned by the caller */
};

static inline int spline_points(const struct spline *spline)
{
    return spline->spans + spline->degree;
}

/*
 * The weights of degree + 1 control points in the derivative of this order at `x`. Gives the first
 * of those points. Beyond either end, the nearest span goes on.
 */
int spline_basis(const struct spline *spline, double x, int order, double weights[SPLINE_REACH]);

/* The derivative of this order at `x`: `width` numbers. */
void spline_at(const struct spline *spline, double x, int order, double *value);

/* Of a curve in space: its point at `x` and that point's derivatives, `count` in all. */
void spline_in_space(const struct spline *spline, double x, int count, struct vec3 *derivatives);

/* A weighted least-squares fit of a spline's control points, by its normal equations. */
struct spline_fit {
    struct spline shape; /* its points are the equations' right sides, coordinate by coordinate */
    struct band_matrix normal;
};

/* For a spline of this shape, whose points are not read. Release it with spline_fit_free(). */
struct spline_fit spline_fit_begin(struct spline shape);
void spline_fit_free(struct spline_fit *fit);

/* Asks that the derivative of this order at `x` be `target`, or zero if that is NULL. */
void spline_fit_add(struct spline_fit *fit, double x, int order, const double *target,
                    double weight);

/*
 * Gives the points, with a further cost of `stiffness` on each squared fourth difference of them.
 * False if the equations do not settle them. The fit may be solved again.
 */
bool spline_fit_solve(const struct spline_fit *fit, double stiffness, double *points);
