#include "math/spline.h"

#include "math/scalar.h"

double quintic_peak_third(const struct quintic *quintic, double span)
{
    double peak = greater(fabs(quintic_third(quintic, 0)), fabs(quintic_third(quintic, span)));
    double turn = -quintic->c[4] / (5 * quintic->c[5]);
    return turn > 0 && turn < span ? greater(peak, fabs(quintic_third(quintic, turn))) : peak;
}
