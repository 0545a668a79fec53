#include "math/spline.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/scalar.h"

double quintic_peak_third(const struct quintic *quintic, double span)
{
    double peak = greater(fabs(quintic_third(quintic, 0)), fabs(quintic_third(quintic, span)));
    double turn = -quintic->c[4] / (5 * quintic->c[5]);
    return turn > 0 && turn < span ? greater(peak, fabs(quintic_third(quintic, turn))) : peak;
}

int spline_basis(const struct spline *spline, double x, int order, double weights[SPLINE_REACH])
{
    /* The basis polynomials by rising power, times the factorial of the degree. */
    static const double cubic[SPLINE_REACH][SPLINE_REACH] = {
        {1, 4, 1, 0}, {-3, 0, 3, 0}, {3, -6, 3, 0}, {-1, 3, -3, 1}};
    static const double quintic[SPLINE_REACH][SPLINE_REACH] = {
        {1, 26, 66, 26, 1, 0},    {-5, -50, 0, 50, 5, 0},  {10, 20, -60, 20, 10, 0},
        {-10, 20, 0, -20, 10, 0}, {5, -20, 30, -20, 5, 0}, {-1, 5, -10, 10, -5, 1}};
    static const double factorial[SPLINE_REACH] = {1, 1, 2, 6, 24, 120};
    const double rate = spline->spans / spline->length;
    const int span = (int)clamp(x * rate, 0, spline->spans - 1);
    double scale = 1 / factorial[spline->degree];
    for (int i = 0; i < order; i++)
        scale *= rate;
    memset(weights, 0, SPLINE_REACH * sizeof *weights);
    for (int power = spline->degree; power >= order; power--) {
        const double *basis = spline->degree == 3 ? cubic[power] : quintic[power];
        const double factor = scale * factorial[power] / factorial[power - order];
        for (int i = 0; i < SPLINE_REACH; i++)
            weights[i] = weights[i] * (x * rate - span) + factor * basis[i];
    }
    return span;
}

void spline_at(const struct spline *spline, double x, int order, double *value)
{
    double weights[SPLINE_REACH];
    const double *points = spline->points + spline_basis(spline, x, order, weights) * spline->width;
    for (int c = 0; c < spline->width; c++) {
        double sum = 0;
        for (int i = 0; i <= spline->degree; i++)
            sum += weights[i] * points[i * spline->width + c];
        value[c] = sum;
    }
}

void spline_in_space(const struct spline *spline, double x, int count, struct vec3 *derivatives)
{
    for (int order = 0; order < count; order++)
        spline_at(spline, x, order, (double *)&derivatives[order]);
}

struct spline_fit spline_fit_begin(struct spline shape)
{
    const int size = spline_points(&shape);
    shape.points = allocated(calloc(size, shape.width * sizeof(double)));
    return (struct spline_fit){
        shape, {size, SPLINE_REACH, allocated(calloc(size, SPLINE_REACH * sizeof(double)))}};
}

void spline_fit_free(struct spline_fit *fit)
{
    free(fit->shape.points);
    free(fit->normal.entries);
}

static void add_square(struct band_matrix *normal, int first, const double *terms, int count,
                       double weight)
{
    for (int a = 0; a < count; a++)
        for (int b = 0; b <= a; b++)
            band_row(normal, first + a)[first + b] += weight * terms[a] * terms[b];
}

void spline_fit_add(struct spline_fit *fit, double x, int order, const double *target,
                    double weight)
{
    double terms[SPLINE_REACH];
    const int first = spline_basis(&fit->shape, x, order, terms);
    add_square(&fit->normal, first, terms, fit->shape.degree + 1, weight);
    for (int c = 0; target && c < fit->shape.width; c++)
        for (int i = 0; i <= fit->shape.degree; i++)
            fit->shape.points[c * fit->normal.size + first + i] += weight * terms[i] * target[c];
}

bool spline_fit_solve(const struct spline_fit *fit, double stiffness, double *points)
{
    const int size = fit->normal.size, width = fit->shape.width;
    double *x = allocated(calloc(size, (1 + SPLINE_REACH) * sizeof *x));
    struct band_matrix factor = {size, SPLINE_REACH, x + size};
    memcpy(factor.entries, fit->normal.entries, size * sizeof(double[SPLINE_REACH]));
    for (int i = 0; i + 4 < size; i++)
        add_square(&factor, i, (const double[]){1, -4, 6, -4, 1}, 5, stiffness);
    const bool definite = cholesky_factor(&factor);
    for (int c = 0; definite && c < width; c++) {
        memcpy(x, fit->shape.points + c * size, size * sizeof *x);
        cholesky_forward(&factor, x);
        cholesky_backward(&factor, x);
        for (int i = 0; i < size; i++)
            points[i * width + c] = x[i];
    }
    free(x);
    return definite;
}
