/* Constants and one-line arithmetic. */
#pragma once

#include <math.h>
#include <stddef.h>

#define GRAVITY 9.81          /* m/s^2 */
#define DEGREE (M_PI / 180.0) /* rad */
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Unlike fmin and fmax, these compile to one instruction. With a NaN they give `b`. */
static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

static inline float greaterf(float a, float b)
{
    return a > b ? a : b;
}

static inline double clamp(double value, double low, double high)
{
    return lesser(greater(value, low), high);
}

static inline double square(double value)
{
    return value * value;
}

/* What is left of `value` beyond a band of `half_width` each way from zero. */
static inline double dead_zone(double value, double half_width)
{
    return value - clamp(value, -half_width, half_width);
}
