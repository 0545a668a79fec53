/*
 * Gradients of a few waves by the drive of every earlier step: reverse-mode differentiation of
 * slosh_step(), with one wave in each lane of a vector. They are good to a few percent.
 */
#pragma once

#include "model/slosh/slosh.h"

enum { ADJOINT_LANES = 8 };

/* Starts as {0}, and goes back through the steps from the last. */
struct slosh_adjoint {
    float height[FAST_SHAPES][ADJOINT_LANES], flow[FAST_SHAPES][ADJOINT_LANES]; /* the costate */
    float wall[SLOSH_WALL_PARTS][ADJOINT_LANES]; /* what each lane takes of the next step's wall */
    float drive[9][ADJOINT_LANES];
};

/* Makes a lane the slosh_envelope() of the state after the last step. */
void slosh_adjoint_of_envelope(struct slosh_adjoint *adjoint, int lane,
                               const struct slosh_model *model, const struct slosh_state *state);

/* Makes a lane the level at one place of the wall, in the step that is taken back next. */
void slosh_adjoint_of_level(struct slosh_adjoint *adjoint, int lane,
                            const struct slosh_model *model, int place);

/* Takes back the slosh_step() that began with this state. */
void slosh_step_back(const struct slosh_model *model, const struct slosh_stepper *stepper,
                     const struct slosh_state *state, const struct slosh_drive *drive,
                     struct slosh_adjoint *adjoint);

/* A lane's gradient by that step's drive, with the force taken at the model's own `at`. */
static inline struct slosh_drive slosh_adjoint_drive(const struct slosh_adjoint *adjoint, int lane)
{
    const float(*by)[ADJOINT_LANES] = adjoint->drive;
    return (struct slosh_drive){{by[0][lane], by[1][lane], by[2][lane]},
                                {by[3][lane], by[4][lane], by[5][lane]},
                                {by[6][lane], by[7][lane], by[8][lane]}};
}
