#include "model/slosh/adjoint.h"

#include <string.h>

#include "model/slosh/equations.h"

#define NUDGE 1e-9 /* of a height, m, or a flow, m^2/s: far below any wave that matters */

_Static_assert((int)ADJOINT_LANES == (int)LANE_COUNT, "a lane for each wave");

struct costate {
    lanes height[FAST_SHAPES], flow[FAST_SHAPES];
};

void slosh_adjoint_of_envelope(struct slosh_adjoint *adjoint, int lane,
                               const struct slosh_model *model, const struct slosh_state *state)
{
    const double envelope = slosh_envelope(model, state);
    struct slosh_state nudged = *state;
    for (int n = 0; n < FAST_SHAPES; n++) {
        OF_FAST(nudged.height, n) += NUDGE;
        adjoint->height[n][lane] = (float)((slosh_envelope(model, &nudged) - envelope) / NUDGE);
        OF_FAST(nudged.height, n) -= NUDGE;
        OF_FAST(nudged.flow, n) += NUDGE;
        adjoint->flow[n][lane] = (float)((slosh_envelope(model, &nudged) - envelope) / NUDGE);
        OF_FAST(nudged.flow, n) -= NUDGE;
    }
}

void slosh_adjoint_of_level(struct slosh_adjoint *adjoint, int lane,
                            const struct slosh_model *model, int place)
{
    const struct slosh_wall weights = slosh_place_weights(model, place);
    for (int part = 0; part < SLOSH_WALL_PARTS; part++)
        adjoint->wall[part][lane] = (float)weights.parts[part];
}

INLINED void move_back(const struct slosh_stepper *stepper, struct costate *costate)
{
#pragma GCC unroll 16
    for (int n = 0; n < FAST_SHAPES; n++) {
        const lanes height = costate->height[n], flow = costate->flow[n];
        const float keep = (float)OF_FAST(stepper->keep, n);
        costate->height[n] = keep * height + (float)OF_FAST(stepper->height_to_flow, n) * flow;
        costate->flow[n] = keep * flow + (float)OF_FAST(stepper->flow_to_height, n) * height;
    }
}

/* The gradient by the terms of struct forcing. */
struct terms {
    lanes push[SYMMETRIES][PUSHES], turn[TURNS], lever[TURNS], axial;
};

/* The transpose of the kick, to first order in the step. `kicked` is the costate times the step. */
INLINED void kick_back(const struct slosh_tables *tables, const struct forcing *forcing,
                       const struct slosh_state *state, const struct costate *kicked,
                       struct costate *restrict costate, struct terms *restrict by)
{
#pragma GCC unroll 16
    for (int n = 0; n < FAST_SHAPES; n++) {
        const float height = (float)OF_FAST(state->height, n),
                    flow = (float)OF_FAST(state->flow, n);
        lanes by_height[TURNS] = {0}, by_flow[TURNS] = {0}, by_lever[TURNS] = {0};
#pragma GCC unroll 128
        for (int i = 0; i < FAST_COUPLINGS; i++) {
            const struct fast_pair pair = fast_pairs[i];
            if (pair.from != n)
                continue;
            by_height[pair.turn] += tables->couplings[i].height_to_height * kicked->height[pair.to];
            by_flow[pair.turn] += tables->couplings[i].flow_to_flow * kicked->flow[pair.to];
            by_lever[pair.turn] += tables->couplings[i].height_to_flow * kicked->flow[pair.to];
        }
        costate->height[n] += (float)(GRAVITY - forcing->axial) * kicked->flow[n];
        by->axial -= height * kicked->flow[n];
#pragma GCC unroll 4
        for (int k = 0; k < TURNS; k++) {
            costate->height[n] += (float)forcing->turn[k] * by_height[k];
            costate->flow[n] += (float)forcing->turn[k] * by_flow[k];
            by->turn[k] += height * by_height[k] + flow * by_flow[k];
            by->push[fast_shapes[n].shape.symmetry][k] += tables->push[n][k] * kicked->flow[n];
            if (k != SPIN) {
                costate->height[n] += (float)forcing->lever[k] * by_lever[k];
                by->lever[k] += height * by_lever[k];
            }
        }
    }
}

/* The transpose of forcing_of(). */
INLINED void find_drive(const struct forcing *forcing, const struct terms *by, lanes drive[9])
{
    const lanes(*push)[PUSHES] = by->push, *turn = by->turn, *lever = by->lever;
    const float x = (float)forcing->turn[TILT_X], y = (float)forcing->turn[TILT_Y];
    const float z = (float)forcing->turn[SPIN];
    const lanes yz = push[ODD_X][PUSH_OTHER_TURNS], zx = push[ODD_Y][PUSH_OTHER_TURNS];
    const lanes xy = push[ODD_BOTH][PUSH_OTHER_TURNS];
    drive[0] = push[ODD_X][PUSH_FORCE];
    drive[1] = push[ODD_Y][PUSH_FORCE];
    drive[2] = by->axial;
    drive[3] = -(turn[TILT_Y] + 2 * y * push[EVEN][TILT_Y] + z * yz + x * xy);
    drive[4] = turn[TILT_X] + 2 * x * push[EVEN][TILT_X] + z * zx + y * xy;
    drive[5] = turn[SPIN] + 2 * z * push[EVEN][SPIN] + y * yz + x * zx;
    drive[6] = -(push[ODD_Y][PUSH_TURN] + lever[TILT_Y]);
    drive[7] = push[ODD_X][PUSH_TURN] + lever[TILT_X];
    drive[8] = push[ODD_BOTH][PUSH_TURN];
}

WIDE_VECTORS void slosh_step_back(const struct slosh_model *model,
                                  const struct slosh_stepper *stepper,
                                  const struct slosh_state *state, const struct slosh_drive *drive,
                                  struct slosh_adjoint *adjoint)
{
    const struct forcing forcing = forcing_of(drive, model->at);
    const float dt = (float)stepper->dt;
    struct costate now, kicked;
    memcpy(now.height, adjoint->height, sizeof now.height);
    memcpy(now.flow, adjoint->flow, sizeof now.flow);
    move_back(stepper, &now);
#pragma GCC unroll 16
    for (int n = 0; n < FAST_SHAPES; n++) {
        const lanes seen = LANES_AT(adjoint->wall[fast_shapes[n].part]);
        kicked.height[n] = dt * (now.height[n] + seen / 2);
        kicked.flow[n] = dt * now.flow[n];
        now.height[n] += seen;
    }
    struct slosh_state halfway = *state;
    slosh_move_freely(stepper, &halfway);
    struct terms by = {0};
    kick_back(&model->tables, &forcing, &halfway, &kicked, &now, &by);
    move_back(stepper, &now);

    lanes by_drive[9];
    find_drive(&forcing, &by, by_drive);
    for (int axis = 0; axis < 2; axis++)
        by_drive[axis] -= (float)(model->tables.rest[axis] / greater(forcing.axial, FORCE_FLOOR)) *
                          LANES_AT(adjoint->wall[PART_X + axis]);
    memcpy(adjoint->height, now.height, sizeof now.height);
    memcpy(adjoint->flow, now.flow, sizeof now.flow);
    memcpy(adjoint->drive, by_drive, sizeof by_drive);
    memset(adjoint->wall, 0, sizeof adjoint->wall);
}
