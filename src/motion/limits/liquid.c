/* The wave, the wave that is left, and the force along the cup's axis. */
#include "motion/constraint.h"

static int share(const struct limits *limits, double value, double most, struct use *uses)
{
    if (!limits->payload)
        return 0;
    uses[0] = (struct use){value / most, .part = -1};
    return 1;
}

static int measure_wave(const struct limits *limits, const struct instant *at, struct use *uses)
{
    return share(limits, greater(at->residual, at->wave), limits->of.wave, uses);
}

static int measure_residual(const struct limits *limits, const struct instant *at, struct use *uses)
{
    return share(limits, at->residual, limits->of.residual, uses);
}

static int measure_heave(const struct limits *limits, const struct instant *at, struct use *uses)
{
    const double felt = vec3_dot(specific_force(at->cup.accel), at->cup.pose.rotation.z);
    return share(limits, felt / GRAVITY - 1, limits->of.heave, uses);
}

const struct constraint wave_constraint = {"wave", measure_wave, ORDER_ACCEL, .margin = 0.003,
                                           .weight = 0.1};

const struct constraint residual_constraint = {"residual", measure_residual, ORDER_ACCEL,
                                               .margin = 0.017, .weight = 0.05};

const struct constraint heave_constraint = {"heave",       measure_heave,   ORDER_ACCEL,
                                            NORM_ABSOLUTE, .margin = 0.002, .weight = 0.2};
