/*
 * One step of the fast model, by Strang splitting: half a step of exact free motion, a kick by the
 * midpoint rule from everything else, and the other half. It is of second order in the step.
 */
#include "model/slosh/equations.h"

/*
 * Bounds on the factor by which a sloping wall changes a wave. Leaning out, it would run to
 * infinity. Leaning in, it would never let a wave reach the rim.
 */
#define MOST_RUN_UP 4.0
#define MOST_RUN_DOWN 1.1

struct fast_state {
    double height[FAST_SHAPES], flow[FAST_SHAPES];
};

/* Adds `dt` of everything but free motion, at the rates that `at` gives. */
INLINED void kick(const struct slosh_tables *tables, const struct forcing *forcing,
                  const struct fast_state *at, double dt, struct fast_state *restrict out)
{
    struct fast_state rate;
#pragma GCC unroll 16
    for (int n = 0; n < FAST_SHAPES; n++) {
        const double *input = forcing->push[fast_shapes[n].shape.symmetry];
        const float *push = tables->push[n];
        rate.height[n] = 0;
        rate.flow[n] = push[0] * input[0] + push[1] * input[1] + push[2] * input[2] +
                       (GRAVITY - forcing->axial) * at->height[n];
    }
#pragma GCC unroll 128
    for (int i = 0; i < FAST_COUPLINGS; i++) {
        const struct fast_pair pair = fast_pairs[i];
        const struct slosh_coupling by = tables->couplings[i];
        const double turn = forcing->turn[pair.turn], height = at->height[pair.from];
        rate.height[pair.to] += by.height_to_height * (turn * height);
        rate.flow[pair.to] += by.flow_to_flow * (turn * at->flow[pair.from]);
        if (pair.turn != SPIN)
            rate.flow[pair.to] += by.height_to_flow * (forcing->lever[pair.turn] * height);
    }
    for (int n = 0; n < FAST_SHAPES; n++) {
        out->height[n] += dt * rate.height[n];
        out->flow[n] += dt * rate.flow[n];
    }
}

INLINED void move_freely(const struct slosh_stepper *stepper, struct fast_state *state)
{
#pragma GCC unroll 16
    for (int n = 0; n < FAST_SHAPES; n++) {
        double keep = OF_FAST(stepper->keep, n), height = state->height[n], flow = state->flow[n];
        state->height[n] = keep * height + OF_FAST(stepper->flow_to_height, n) * flow;
        state->flow[n] = keep * flow + OF_FAST(stepper->height_to_flow, n) * height;
    }
}

INLINED struct fast_state fast_part_of(const struct slosh_state *state)
{
    struct fast_state fast;
#pragma GCC unroll 16
    for (int n = 0; n < FAST_SHAPES; n++) {
        fast.height[n] = OF_FAST(state->height, n);
        fast.flow[n] = OF_FAST(state->flow, n);
    }
    return fast;
}

INLINED struct slosh_wall wall_of(const struct slosh_tables *tables, const struct fast_state *state,
                                  const struct forcing *forcing)
{
    struct slosh_wall wall = {{[PART_X] = tables->rest[0] * forcing->slope[0],
                               [PART_Y] = tables->rest[1] * forcing->slope[1]}};
#pragma GCC unroll 16
    for (int n = 0; n < FAST_SHAPES; n++)
        wall.parts[fast_shapes[n].part] += state->height[n];
    return wall;
}

struct slosh_wall slosh_step(const struct slosh_model *model, const struct slosh_stepper *stepper,
                             struct slosh_state *state, const struct slosh_drive *drive)
{
    const struct forcing forcing = forcing_of(drive, model->at);
    struct fast_state now = fast_part_of(state);
    move_freely(stepper, &now);
    const struct fast_state start = now;
    struct fast_state middle = now;
    kick(&model->tables, &forcing, &start, stepper->dt / 2, &middle);
    kick(&model->tables, &forcing, &middle, stepper->dt, &now);
    move_freely(stepper, &now);
#pragma GCC unroll 16
    for (int n = 0; n < FAST_SHAPES; n++) {
        OF_FAST(state->height, n) = now.height[n];
        OF_FAST(state->flow, n) = now.flow[n];
    }
    return wall_of(&model->tables, &middle, &forcing);
}

double slosh_wave(const struct slosh_model *model, const struct slosh_stepper *stepper,
                  struct slosh_state *state, const struct slosh_drive *drive)
{
    const struct slosh_wall wall = slosh_step(model, stepper, state, drive);
    const double level = slosh_crest(model, &wall, NULL);
    if (fabs(level) > model->range)
        slosh_keep_finite(model, state);
    return slosh_wave_of_level(model, level);
}

struct slosh_wall slosh_wall_now(const struct slosh_model *model, const struct slosh_state *state,
                                 const struct slosh_drive *drive)
{
    const struct forcing forcing = forcing_of(drive, model->at);
    const struct fast_state now = fast_part_of(state);
    return wall_of(&model->tables, &now, &forcing);
}

double slosh_crest(const struct slosh_model *model, const struct slosh_wall *wall, int *place)
{
    float part[SLOSH_WALL_PARTS][QUARTER_PLACES], highest[QUARTER_PLACES];
    for (int p = 0; p < SLOSH_WALL_PARTS; p++)
        for (int i = 0; i < QUARTER_PLACES; i++)
            part[p][i] = (float)wall->parts[p] * model->tables.wall[p][i];
    for (int i = 0; i < QUARTER_PLACES; i++)
        highest[i] = highest_mirror(part[PART_RING][i] + part[PART_SADDLE][i], part[PART_X][i],
                                    part[PART_Y][i], part[PART_TWIST][i]);
    const float crest = highest_of_quarter(highest);
    if (place) {
        int best = 0;
        while (best < QUARTER_PLACES - 1 && highest[best] != crest)
            best++;
        float x = part[PART_X][best], y = part[PART_Y][best], twist = part[PART_TWIST][best];
        int mirrors = twist + fabsf(x + y) >= fabsf(x - y) - twist
                          ? (x + y >= 0 ? 0 : MIRROR_X | MIRROR_Y)
                          : (x >= y ? MIRROR_Y : MIRROR_X);
        *place = mirrors * QUARTER_PLACES + best;
    }
    return crest;
}

struct slosh_wall slosh_place_weights(const struct slosh_model *model, int place)
{
    const int mirrors = place / QUARTER_PLACES;
    const double x = mirrors & MIRROR_X ? -1 : 1, y = mirrors & MIRROR_Y ? -1 : 1;
    struct slosh_wall weights = {
        {[PART_RING] = 1, [PART_X] = x, [PART_Y] = y, [PART_SADDLE] = 1, [PART_TWIST] = x * y}};
    for (int p = 0; p < SLOSH_WALL_PARTS; p++)
        weights.parts[p] *= model->tables.wall[p][place % QUARTER_PLACES];
    return weights;
}

/* A surface that slopes up to this level at the still radius goes on to meet the wall. */
double slosh_wave_of_level(const struct slosh_model *model, double level)
{
    return level / clamp(1 - model->tables.flare * level, 1 / MOST_RUN_UP, MOST_RUN_DOWN);
}

double slosh_level_of_wave(const struct slosh_model *model, double wave)
{
    return wave / clamp(1 + model->tables.flare * wave, 1 / MOST_RUN_DOWN, MOST_RUN_UP);
}

void slosh_rest(const struct slosh_model *model, struct slosh_state *state, double duration,
                double frequency_scale)
{
    struct slosh_stepper stepper;
    slosh_stepper_init(&stepper, model, 2 * duration, frequency_scale);
    slosh_move_freely(&stepper, state);
}
