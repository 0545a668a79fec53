#include "model/slosh/adjoint.h"

#include "model/slosh/equations.h"

#define NUDGE 1e-9 /* of a height, m, or a flow, m^2/s: far below any wave that matters */

void slosh_adjoint_of_envelope(struct slosh_adjoint *adjoint, int lane,
                               const struct slosh_model *model, const struct slosh_state *state)
{
    const double envelope = slosh_envelope(model, state);
    struct slosh_state nudged = *state;
    for (int n = 0; n < FAST_SHAPES; n++) {
        OF_SHAPE(nudged.height, fast_shapes[n]) += NUDGE;
        adjoint->height[n][lane] = (float)((slosh_envelope(model, &nudged) - envelope) / NUDGE);
        OF_SHAPE(nudged.height, fast_shapes[n]) -= NUDGE;
        OF_SHAPE(nudged.flow, fast_shapes[n]) += NUDGE;
        adjoint->flow[n][lane] = (float)((slosh_envelope(model, &nudged) - envelope) / NUDGE);
        OF_SHAPE(nudged.flow, fast_shapes[n]) -= NUDGE;
    }
}

static void move_back(const struct slosh_stepper *stepper, struct slosh_adjoint *costate)
{
#pragma GCC unroll 16
    for (int n = 0; n < FAST_SHAPES; n++) {
        const octet height = costate->height[n], flow = costate->flow[n];
        const float keep = (float)OF_SHAPE(stepper->keep, fast_shapes[n]);
        costate->height[n] =
            keep * height + (float)OF_SHAPE(stepper->height_to_flow, fast_shapes[n]) * flow;
        costate->flow[n] =
            keep * flow + (float)OF_SHAPE(stepper->flow_to_height, fast_shapes[n]) * height;
    }
}

/* The gradient by the terms of struct forcing. */
struct terms {
    octet push[SYMMETRIES][PUSHES], turn[TURNS], lever[TURNS], axial;
};

/* The transpose of the kick, to first order in the step. `kicked` is the costate times the step. */
static void kick_back(const struct slosh_tables *tables, const struct forcing *forcing,
                      const struct slosh_state *state, const struct slosh_adjoint *kicked,
                      struct slosh_adjoint *restrict costate, struct terms *restrict by)
{
#pragma GCC unroll 16
    for (int n = 0; n < FAST_SHAPES; n++) {
        const struct shape_id from = fast_shapes[n];
        const float height = (float)OF_SHAPE(state->height, from);
        const float flow = (float)OF_SHAPE(state->flow, from);
        octet by_height[TURNS] = {0}, by_flow[TURNS] = {0}, by_lever[TURNS] = {0};
#pragma GCC unroll 16
        for (int m = 0; m < FAST_SHAPES; m++) {
            const struct shape_id to = fast_shapes[m];
            const int turn = (int)(to.symmetry ^ from.symmetry) - 1;
            /* Spin couples unlike modes only in a box, and weakly. */
            if (turn < 0 || (turn == SPIN && n < 2 * SLOSH_MODES && to.index != from.index))
                continue;
            const struct coupling *passed = &OF_SHAPE(tables->couplings, from)[turn];
            by_height[turn] += passed->height_to_height[to.index] * kicked->height[m];
            by_flow[turn] += passed->flow_to_flow[to.index] * kicked->flow[m];
            by_lever[turn] += passed->height_to_flow[to.index] * kicked->flow[m];
        }
        costate->height[n] += (float)(GRAVITY - forcing->axial) * kicked->flow[n];
        by->axial -= height * kicked->flow[n];
#pragma GCC unroll 4
        for (int k = 0; k < TURNS; k++) {
            costate->height[n] += (float)forcing->turn[k] * by_height[k];
            costate->flow[n] += (float)forcing->turn[k] * by_flow[k];
            by->turn[k] += height * by_height[k] + flow * by_flow[k];
            by->push[from.symmetry][k] +=
                tables->push[from.symmetry][k][from.index] * kicked->flow[n];
            if (k != SPIN) {
                costate->height[n] += (float)forcing->lever[k] * by_lever[k];
                by->lever[k] += height * by_lever[k];
            }
        }
    }
}

/* The transpose of forcing_of(). */
static void find_drive(const struct forcing *forcing, const struct terms *by, octet drive[9])
{
    const octet(*push)[PUSHES] = by->push, *turn = by->turn, *lever = by->lever;
    const float x = (float)forcing->turn[TILT_X], y = (float)forcing->turn[TILT_Y];
    const float z = (float)forcing->turn[SPIN];
    const octet yz = push[ODD_X][PUSH_OTHER_TURNS], zx = push[ODD_Y][PUSH_OTHER_TURNS];
    const octet xy = push[ODD_BOTH][PUSH_OTHER_TURNS];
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

VECTORISED void slosh_step_back(const struct slosh_model *model,
                                const struct slosh_stepper *stepper,
                                const struct slosh_state *state, const struct slosh_drive *drive,
                                unsigned crests, struct slosh_adjoint *adjoint)
{
    const struct forcing forcing = forcing_of(drive, model->at);
    const float dt = (float)stepper->dt;
    struct slosh_state halfway = *state;
    slosh_move_freely(stepper, &halfway);
    const int place = crests ? slosh_crest_place(model->tables, &forcing, &halfway) : 0;
    octet seeing = {0};
    for (; crests; crests &= crests - 1)
        seeing[__builtin_ctz(crests)] = 1;

    struct slosh_adjoint kicked;
    move_back(stepper, adjoint);
#pragma GCC unroll 16
    for (int n = 0; n < FAST_SHAPES; n++) {
        const octet seen = seeing * wall_weight(model->tables, fast_shapes[n], place);
        kicked.height[n] = dt * (adjoint->height[n] + seen / 2);
        kicked.flow[n] = dt * adjoint->flow[n];
        adjoint->height[n] += seen;
    }
    struct terms by = {0};
    kick_back(model->tables, &forcing, &halfway, &kicked, adjoint, &by);
    move_back(stepper, adjoint);
    find_drive(&forcing, &by, adjoint->drive);
    for (int axis = 0; axis < 2; axis++)
        adjoint->drive[axis] -= seeing * mirror_sign(ODD_X + axis, place) *
                                model->tables->rest[axis][place % QUARTER_PLACES] /
                                (float)greater(forcing.axial, FORCE_FLOOR);
}
