/*
 * The accurate model, from which come every wave that is reported and the acceptance of every plan.
 * It has more shapes than the fast one, and the wave's own nonlinear terms. Either can carry on
 * from the other's state.
 */
#pragma once

#include "model/payload.h"

/* The larger tables of one payload's liquids. Any number of threads may step with them. */
struct accurate_model;

/* For an empty hand, until it is loaded. Release with free(). */
struct accurate_model *accurate_model_create(void);

/* Takes a fraction of a millisecond for each liquid, and does not allocate. */
void accurate_model_load(struct accurate_model *model, const struct payload *payload);

/* As payload_step(), for the payload that was loaded. */
struct wave_peak accurate_step(const struct accurate_model *model,
                               const struct payload_stepper *stepper, struct payload_waves *waves,
                               const struct slosh_drive *drive);

/* One liquid alone. Gives its highest level, m; and that at each place, unless `levels` is NULL. */
double accurate_liquid_step(const struct accurate_model *model, int liquid,
                            const struct slosh_stepper *stepper, struct slosh_state *state,
                            const struct slosh_drive *drive, float levels[SLOSH_PLACES]);
