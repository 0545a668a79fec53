#include "math/statistics.h"

#include <stdlib.h>

#include "base/scalar.h"

static const double normal_95 = 1.959963984540054;

void tally_add(struct tally *tally, double value)
{
    double step = value - tally->mean;
    tally->least = tally->count > 0 ? lesser(value, tally->least) : value;
    tally->most = tally->count > 0 ? greater(value, tally->most) : value;
    tally->count++;
    tally->mean += step / tally->count;
    tally->squares += step * (value - tally->mean);
}

double tally_deviation(const struct tally *tally)
{
    return tally->count >= 2 ? sqrt(tally->squares / (tally->count - 1)) : NAN;
}

static double student_shape(double t, double freedom)
{
    return exp(-(freedom + 1) / 2 * log1p(t * t / freedom));
}

/* From 0 to t, by Simpson's rule. */
static double student_area(double t, double freedom)
{
    enum { STEPS = 200 };
    double sum = 1 + student_shape(t, freedom);
    for (int i = 1; i < STEPS; i++)
        sum += (i % 2 ? 4 : 2) * student_shape(t * i / STEPS, freedom);
    return sum * t / (3 * STEPS);
}

double student_t95(double freedom)
{
    int sign = 0;
    double whole = sqrt(freedom * M_PI) *
                   exp(lgamma_r(freedom / 2, &sign) - lgamma_r((freedom + 1) / 2, &sign));
    /* The area is concave, so Newton's steps rise to the answer from the normal's value. */
    double t = normal_95;
    for (int i = 0; i < 10; i++)
        t += (0.475 * whole - student_area(t, freedom)) / student_shape(t, freedom);
    return t;
}

static double variance_of_mean(const struct tally *tally)
{
    return square(tally_deviation(tally)) / tally->count;
}

static struct confidence around(double centre, double variance, double freedom)
{
    double half = variance > 0 ? student_t95(freedom) * sqrt(variance) : variance;
    return (struct confidence){centre - half, centre + half};
}

struct confidence confidence_of_mean(const struct tally *tally)
{
    return around(tally->mean, variance_of_mean(tally), tally->count - 1);
}

struct confidence confidence_of_difference(const struct tally *a, const struct tally *b)
{
    double of_a = variance_of_mean(a), of_b = variance_of_mean(b), both = of_a + of_b;
    double freedom =
        1 / (square(of_a / both) / (a->count - 1) + square(of_b / both) / (b->count - 1));
    return around(b->mean - a->mean, both, freedom);
}

struct confidence confidence_of_share(double successes, double trials)
{
    if (trials < 1)
        return (struct confidence){NAN, NAN};
    double z2 = square(normal_95);
    double centre = (successes + z2 / 2) / (trials + z2);
    double half =
        normal_95 * sqrt(successes * (trials - successes) / trials + z2 / 4) / (trials + z2);
    return (struct confidence){successes > 0 ? centre - half : 0,
                               successes < trials ? centre + half : 1};
}

static int ascending(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

void sort_ascending(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
}
