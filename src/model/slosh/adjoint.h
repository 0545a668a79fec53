/*
 * Gradients of a few waves by the drive of every earlier step: reverse-mode differentiation of
 * the fast model, with one wave in each lane of a vector. They are good to a few percent.
 */
#pragma once

#include "math/simd.h"
#include "model/slosh/slosh.h"

enum { ADJOINT_LANES = OCTET };

/* Starts as {0}, and goes back through the steps from the last. */
struct slosh_adjoint {
    octet height[FAST_SHAPES], flow[FAST_SHAPES]; /* the costate */
    octet drive[9];
};

/* Makes a lane the slosh_envelope() of the state after the last step. */
void slosh_adjoint_of_envelope(struct slosh_adjoint *adjoint, int lane,
                               const struct slosh_model *model, const struct slosh_state *state);

/*
 * Takes back the step that began with this state. Each lane with a bit in `crests` becomes the
 * highest level round the wall in that step.
 */
void slosh_step_back(const struct slosh_model *model, const struct slosh_stepper *stepper,
                     const struct slosh_state *state, const struct slosh_drive *drive,
                     unsigned crests, struct slosh_adjoint *adjoint);

/* A lane's gradient by that step's drive, with the force taken at the model's own `at`. */
static inline struct slosh_drive slosh_adjoint_drive(const struct slosh_adjoint *adjoint, int lane)
{
    const octet *by = adjoint->drive;
    return (struct slosh_drive){{by[0][lane], by[1][lane], by[2][lane]},
                                {by[3][lane], by[4][lane], by[5][lane]},
                                {by[6][lane], by[7][lane], by[8][lane]}};
}
