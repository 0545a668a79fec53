#include "math/fit.h"

#include <cminpack.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

enum { ITERATIONS_MAX = 100 };

/*
 * MINPACK steps each variable by a share of its value, which fails near zero. So it is given each
 * free parameter's change, in units of its scale, added to this.
 */
static const double ORIGIN = 1000;

struct free_set {
    const struct fit_problem *problem;
    const double *start;
    int index[FIT_PARAMETERS_MAX];
    int count;
};

static void expand(const struct free_set *set, const double *variables, double *parameters)
{
    memcpy(parameters, set->start, set->problem->parameter_count * sizeof *parameters);
    for (int i = 0; i < set->count; i++)
        parameters[set->index[i]] += (variables[i] - ORIGIN) * set->problem->scale[set->index[i]];
}

static int evaluate(void *context, int rows, int columns, const double *variables, double *out,
                    int flag)
{
    (void)rows, (void)columns, (void)flag;
    const struct free_set *set = context;
    double parameters[FIT_PARAMETERS_MAX];
    expand(set, variables, parameters);
    set->problem->residuals(set->problem->context, parameters, out);
    return 0;
}

/* From the triangular factor that lmdif leaves in `jacobian`. */
static void find_spread(const struct free_set *set, double *jacobian, const int *pivots,
                        double *spread)
{
    int rows = (int)set->problem->residual_count;
    double work[FIT_PARAMETERS_MAX];
    covar(set->count, jacobian, rows, pivots, 1e-7, work);
    memset(spread, 0, set->problem->parameter_count * sizeof *spread);
    for (int i = 0; i < set->count; i++) {
        double variance = jacobian[(size_t)i * rows + i];
        spread[set->index[i]] =
            variance > 0 ? sqrt(variance) * set->problem->scale[set->index[i]] : INFINITY;
    }
}

bool fit_solve(const struct fit_problem *problem, double *parameters, double *spread)
{
    double start[FIT_PARAMETERS_MAX], variables[FIT_PARAMETERS_MAX], unit[FIT_PARAMETERS_MAX];
    memcpy(start, parameters, problem->parameter_count * sizeof *start);
    struct free_set set = {.problem = problem, .start = start};
    for (int i = 0; i < problem->parameter_count; i++)
        if (problem->scale[i] > 0) {
            variables[set.count] = ORIGIN;
            unit[set.count] = 1;
            set.index[set.count++] = i;
        }
    int rows = (int)problem->residual_count, pivots[FIT_PARAMETERS_MAX], evaluations;
    double work[4][FIT_PARAMETERS_MAX];
    double *residuals = allocated(calloc((size_t)rows * (set.count + 2), sizeof *residuals));
    double *scratch = residuals + rows, *jacobian = scratch + rows;
    double tolerance = problem->step > 0 ? 1e-3 : 1e-7;
    double step = (problem->step > 0 ? problem->step : 1e-4) / ORIGIN;
    int ending = lmdif(evaluate, &set, rows, set.count, variables, residuals, tolerance, 1e-8, 0,
                       ITERATIONS_MAX * (set.count + 1), step * step, unit, 2, 0.1, 0, &evaluations,
                       jacobian, rows, pivots, work[0], work[1], work[2], work[3], scratch);
    bool settled = ending > 0 && ending != 5 && isfinite(enorm(rows, residuals));
    expand(&set, variables, parameters);
    if (spread && ending > 0)
        find_spread(&set, jacobian, pivots, spread);
    free(residuals);
    return settled;
}
