#include "math/spline.h"

#include "base/scalar.h"

double quintic_peak_third(const struct quintic *quintic, double span)
{
    double peak = greater(fabs(quintic_third(quintic, 0)), fabs(quintic_third(quintic, span)));
    double turn = -quintic->c[4] / (5 * quintic->c[5]);
    return turn > 0 && turn < span ? greater(peak, fabs(quintic_third(quintic, turn))) : peak;
}

void bspline_weights(double t, int order, double weights[BSPLINE_ORDER])
{
    /* By rising power of t, times 120. */
    static const double basis[BSPLINE_ORDER][BSPLINE_ORDER] = {
        {1, 26, 66, 26, 1, 0},    {-5, -50, 0, 50, 5, 0},  {10, 20, -60, 20, 10, 0},
        {-10, 20, 0, -20, 10, 0}, {5, -20, 30, -20, 5, 0}, {-1, 5, -10, 10, -5, 1}};
    static const double factorial[BSPLINE_ORDER] = {1, 1, 2, 6, 24, 120};
    for (int i = 0; i < BSPLINE_ORDER; i++)
        weights[i] = 0;
    for (int power = BSPLINE_ORDER - 1; power >= order; power--) {
        double factor = factorial[power] / (120 * factorial[power - order]);
        for (int i = 0; i < BSPLINE_ORDER; i++)
            weights[i] = weights[i] * t + factor * basis[power][i];
    }
}
