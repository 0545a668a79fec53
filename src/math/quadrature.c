#include "math/quadrature.h"

#include <math.h>

static double legendre(int degree, double x, double *slope)
{
    double below = 1, value = x;
    for (int n = 2; n <= degree; n++) {
        double next = ((2 * n - 1) * x * value - (n - 1) * below) / n;
        below = value;
        value = next;
    }
    *slope = degree * (x * value - below) / (x * x - 1);
    return value;
}

void gauss_legendre(int count, double *node, double *weight)
{
    for (int i = 0; i < (count + 1) / 2; i++) {
        double x = cos(M_PI * (i + 0.75) / (count + 0.5));
        double slope = 1;
        for (int newton = 0; newton < 5; newton++) {
            double value = legendre(count, x, &slope);
            x -= value / slope;
        }
        node[i] = (1 - x) / 2;
        node[count - 1 - i] = (1 + x) / 2;
        weight[i] = weight[count - 1 - i] = 1 / ((1 - x * x) * slope * slope);
    }
}
