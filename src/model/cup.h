/* The cup and what is in it. */
#pragma once

#include "base/scalar.h"

struct cup {
    double radius;    /* m */
    double fill;      /* depth of the liquid, m */
    double height;    /* m */
    double density;   /* kg/m^3 */
    double viscosity; /* dynamic, Pa s */
};

#define CUP_DEFAULT ((struct cup){0.030, 0.060, 0.080, 998.2, 1.002e-3})

/* A wave this high is a spill, m. */
static inline double cup_freeboard(const struct cup *cup)
{
    return cup->height - cup->fill;
}

static inline double cup_liquid_mass(const struct cup *cup)
{
    return cup->density * M_PI * square(cup->radius) * cup->fill;
}
