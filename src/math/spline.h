/* Piecewise polynomials of degree five. */
#pragma once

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

enum { BSPLINE_ORDER = 6 };

/*
 * In one span of a uniform B-spline, at `t` from 0 to 1: the weight of each of its six control
 * points in the derivative of this order.
 */
void bspline_weights(double t, int order, double weights[BSPLINE_ORDER]);
