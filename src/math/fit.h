/* Nonlinear least squares, and how well the data fix each parameter. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { FIT_PARAMETERS_MAX = 64 };

struct fit_problem {
    int parameter_count;
    size_t residual_count; /* at least as many */
    /* Each residual is in units of its own noise. */
    void (*residuals)(void *context, const double *parameters, double *out);
    void *context;
    const double *scale; /* a change in each parameter that would matter; 0 holds it as it is */
    double step;         /* of the differences, as a share of that, for a rough model; 0 for tiny */
};

/*
 * Improves `parameters` by Levenberg-Marquardt. `spread`, which may be NULL, gets each one's
 * standard deviation: 0 if it is held, infinite if the data do not tell it from the others.
 * False if the fit does not settle.
 */
bool fit_solve(const struct fit_problem *problem, double *parameters, double *spread);
