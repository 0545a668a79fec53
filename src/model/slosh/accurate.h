/*
 * The accurate model, from which come every wave that is reported and the acceptance of every plan.
 * It has more shapes than the fast one, and the wave's own nonlinear terms. Either can carry on
 * from the other's state.
 */
#pragma once

#include "model/payload.h"

/*
 * One step. The drive, and the peak that comes back, are those of the step's middle. Outside the
 * model's range the waves mean nothing, but they stay finite.
 */
struct wave_peak accurate_step(const struct payload *payload, const struct payload_stepper *stepper,
                               struct payload_waves *waves, const struct slosh_drive *drive);

/* The same for the payload's liquid of this index alone. Gives its wave, m. */
double accurate_wave(const struct payload *payload, int index, const struct slosh_stepper *stepper,
                     struct slosh_state *state, const struct slosh_drive *drive);
