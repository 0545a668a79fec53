/* The fast model's wall, and its step. */
#include "model/slosh/lanes.h"

/*
 * Bounds on the factor by which a sloping wall changes a wave. Leaning out, it would run to
 * infinity. Leaning in, it would never let a wave reach the rim.
 */
#define MOST_RUN_UP 4.0
#define MOST_RUN_DOWN 1.1

static struct slosh_wall rest_of(const struct slosh_model *model, const struct forcing *forcing)
{
    return (struct slosh_wall){{[PART_X] = model->tables.rest[0] * forcing->slope[0],
                                [PART_Y] = model->tables.rest[1] * forcing->slope[1]}};
}

struct slosh_wall slosh_step(const struct slosh_model *model, const struct slosh_stepper *stepper,
                             struct slosh_state *state, const struct slosh_drive *drive)
{
    const struct forcing forcing = forcing_of(drive, model->at);
    struct shape_lanes middle;
    slosh_advance(model->tables.lanes, false, stepper, state, &forcing, &middle);
    struct slosh_wall wall = rest_of(model, &forcing);
#pragma GCC unroll 16
    for (int n = 0; n < FAST_SHAPES; n++)
        wall.parts[fast_shapes[n].part] += OF_FAST(middle.height, n);
    for (int s = 1; s < model->tables.lanes->fast.counts[ODD_BOTH]; s++)
        wall.parts[PART_TWIST] += middle.height[ODD_BOTH][s];
    return wall;
}

struct slosh_wall slosh_wall_now(const struct slosh_model *model, const struct slosh_state *state,
                                 const struct slosh_drive *drive)
{
    const struct forcing forcing = forcing_of(drive, model->at);
    struct slosh_wall wall = rest_of(model, &forcing);
#pragma GCC unroll 16
    for (int n = 0; n < FAST_SHAPES; n++)
        wall.parts[fast_shapes[n].part] += OF_FAST(state->height, n);
    for (int s = 1; s < model->tables.lanes->fast.counts[ODD_BOTH]; s++)
        wall.parts[PART_TWIST] += state->height[ODD_BOTH][s];
    return wall;
}

WIDE_VECTORS double slosh_crest(const struct slosh_model *model, const struct slosh_wall *wall,
                                int *place)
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

struct slosh_state slosh_fast_part(const struct slosh_state *state)
{
    struct slosh_state part = {0};
    for (int n = 0; n < FAST_SHAPES; n++) {
        OF_FAST(part.height, n) = OF_FAST(state->height, n);
        OF_FAST(part.flow, n) = OF_FAST(state->flow, n);
    }
    return part;
}
