/*
 * The finer setting of the liquid model: five radial shapes for each of the orders 0 to 3, and the
 * wave's own nonlinear terms. It is for small waves in a cup that tilts fast, and not for the tick.
 */
#pragma once

#include "model/liquid.h"

/*
 * Of the radius. The nonlinear terms are the first of a series that diverges for steep waves, so
 * they fade out as the wave nears this, and are gone above it.
 */
#define FINE_STEEPEST 0.35

struct fine_liquid;

/* Steps by `dt`, from the liquid `start`. Keep dt to 2 ms. Release with free(). */
struct fine_liquid *fine_liquid_create(const struct cup *cup, double dt,
                                       const struct liquid *start);

/* As liquid_step(). The drive is from liquid_feel(), on a struct liquid that keeps the axes. */
double fine_liquid_step(struct fine_liquid *liquid, const struct liquid_drive *drive);
