/*
 * The same splitting as in model/slosh/slosh.c, with the shapes of one symmetry in one vector. The
 * equations and their tables are in model/slosh/accurate_tables.c.
 */
#include "model/slosh/accurate.h"

#include "model/slosh/accurate_tables.h"

/*
 * The own terms are the first of a series that diverges for steep waves. They fade out between
 * these two steepnesses, wave number times height; measured waves above them fit best without.
 */
#define FADE_FROM 0.43F
#define FADE_TO 0.64F

/* A struct forcing in floats. */
struct inputs {
    float turn[TURNS], lever[TURNS], heave;
};

INLINED void add_coupled(const struct accurate_liquid *liquid, const struct inputs *inputs,
                         const struct shape_lanes *at, struct shape_lanes *rate)
{
#pragma GCC unroll 4
    for (int from = 0; from < SYMMETRIES; from++) {
        const float *heights = (const float *)&at->height[from];
        const float *flows = (const float *)&at->flow[from];
        lanes height[TURNS] = {0}, flow[TURNS] = {0}, levered[TURNS] = {0};
#pragma GCC unroll 1
        for (int s = 0; s < liquid->counts[from]; s++)
#pragma GCC unroll 3
            for (int turn = 0; turn < TURNS; turn++) {
                const struct coupling_lanes *by = &liquid->couplings[from][s][turn];
                height[turn] += by->height_to_height * heights[s];
                flow[turn] += by->flow_to_flow * flows[s];
                levered[turn] += by->height_to_flow * heights[s];
            }
        rate->flow[from] += inputs->heave * at->height[from];
#pragma GCC unroll 3
        for (int turn = 0; turn < TURNS; turn++) {
            const int to = from ^ (turn + 1);
            rate->height[to] += inputs->turn[turn] * height[turn];
            rate->flow[to] += inputs->turn[turn] * flow[turn];
            if (turn != SPIN)
                rate->flow[to] += inputs->lever[turn] * levered[turn];
        }
    }
}

/* From 1 for a gentle wave to 0 for a steep one. */
INLINED float share_of_own_terms(const struct accurate_liquid *liquid, const struct shape_lanes *at)
{
    lanes sum = {0};
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        sum += liquid->steep_by_height[symmetry] * at->height[symmetry] * at->height[symmetry] +
               liquid->steep_by_flow[symmetry] * at->flow[symmetry] * at->flow[symmetry];
    return (float)clamp((FADE_TO - sqrtf(lanes_total(&sum))) / (FADE_TO - FADE_FROM), 0, 1);
}

/* Adds `weight` times a bilinear form of two sets of sources. A symmetric one has half its table.
 */
INLINED void add_products(const lanes table[SOURCES][SOURCES], const float *a, const float *b,
                          bool symmetric, float weight, lanes *sum)
{
    lanes total[SYMMETRIES] = {0};
#pragma GCC unroll 32
    for (int i = 0; i < SOURCES; i++) {
        lanes row[SYMMETRIES] = {0};
#pragma GCC unroll 32
        for (int j = symmetric ? i : 0; j < SOURCES; j++)
            row[sources[j].symmetry] += table[i][j] * b[j];
#pragma GCC unroll 4
        for (int of_b = 0; of_b < SYMMETRIES; of_b++)
            total[of_b ^ sources[i].symmetry] += row[of_b] * a[i];
    }
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        sum[symmetry] += weight * total[symmetry];
}

INLINED void add_own(const struct accurate_liquid *liquid, float share, const struct inputs *inputs,
                     const struct shape_lanes *at, struct shape_lanes *rate)
{
    float height[SOURCES], flow[SOURCES];
#pragma GCC unroll 32
    for (int i = 0; i < SOURCES; i++) {
        height[i] = OF_SHAPE(at->height, sources[i]);
        flow[i] = OF_SHAPE(at->flow, sources[i]);
    }
    add_products(liquid->height_by_both, height, flow, false, share, rate->height);
    add_products(liquid->flow_by_flows, flow, flow, true, share, rate->flow);
    if (liquid->flare != 0)
        add_products(liquid->flow_by_heights, height, height, true,
                     share * ((float)GRAVITY - inputs->heave), rate->flow);
}

WIDE_VECTORS float accurate_advance(const struct accurate_liquid *liquid,
                                    const struct slosh_stepper *stepper, struct slosh_state *state,
                                    const struct forcing *forcing, struct shape_lanes *middle)
{
    struct shape_lanes start, pushed = {0};
    slosh_move_freely(stepper, state);
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++) {
        for (int s = 0; s < SHAPES_EACH; s++) {
            ((float *)&start.height[symmetry])[s] = flushed(state->height[symmetry][s]);
            ((float *)&start.flow[symmetry])[s] = flushed(state->flow[symmetry][s]);
        }
        for (int i = 0; i < PUSHES; i++)
            pushed.flow[symmetry] +=
                flushed(forcing->push[symmetry][i]) * liquid->push[symmetry][i];
    }
    const float dt = (float)stepper->dt, share = share_of_own_terms(liquid, &start);
    struct inputs inputs = {.heave = flushed(GRAVITY - forcing->axial)};
    for (int turn = 0; turn < TURNS; turn++) {
        inputs.turn[turn] = flushed(forcing->turn[turn]);
        inputs.lever[turn] = flushed(forcing->lever[turn] -
                                     share * liquid->flare * forcing->push[turn + 1][PUSH_FORCE]);
    }
    struct shape_lanes rate = pushed;
    add_coupled(liquid, &inputs, &start, &rate);
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++) {
        middle->height[symmetry] = start.height[symmetry] + dt / 2 * rate.height[symmetry];
        middle->flow[symmetry] = start.flow[symmetry] + dt / 2 * rate.flow[symmetry];
    }
    rate = pushed;
    add_coupled(liquid, &inputs, middle, &rate);
    if (share > 0)
        add_own(liquid, share, &inputs, middle, &rate);
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++) {
            state->height[symmetry][s] += dt * ((float *)&rate.height[symmetry])[s];
            state->flow[symmetry][s] += dt * ((float *)&rate.flow[symmetry])[s];
        }
    slosh_move_freely(stepper, state);
    return share;
}

WIDE_VECTORS static float highest_level(const struct accurate_liquid *liquid,
                                        const struct forcing *forcing, const struct shape_lanes *at)
{
    lanes sums[SYMMETRIES][WALL_VECTORS] = {0};
    for (int v = 0; v < WALL_VECTORS; v++) {
        for (int axis = 0; axis < 2; axis++)
            sums[ODD_X + axis][v] = flushed(forcing->slope[axis]) * liquid->rest[axis][v];
#pragma GCC unroll 4
        for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
#pragma GCC unroll 8
            for (int s = 0; s < SHAPES_EACH; s++)
                sums[symmetry][v] +=
                    ((const float *)&at->height[symmetry])[s] * liquid->wall[symmetry][s][v];
    }
    const float *even = (float *)sums[EVEN], *x = (float *)sums[ODD_X], *y = (float *)sums[ODD_Y];
    const float *both = (float *)sums[ODD_BOTH];
    float highest[QUARTER_PLACES];
    for (int i = 0; i < QUARTER_PLACES; i++)
        highest[i] = highest_mirror(even[i], x[i], y[i], both[i]);
    return highest_of_quarter(highest);
}

double accurate_wave(const struct payload *payload, int index, const struct slosh_stepper *stepper,
                     struct slosh_state *state, const struct slosh_drive *drive)
{
    const struct slosh_model *model = &payload->liquids[index];
    const struct accurate_liquid *liquid = &payload->accurate->liquids[index];
    const struct forcing forcing = forcing_of(drive, model->at);
    struct shape_lanes middle;
    const double share = accurate_advance(liquid, stepper, state, &forcing, &middle);
    const double level = highest_level(liquid, &forcing, &middle);
    if (fabs(level) > model->range)
        slosh_keep_finite(model, state);
    /* With the own terms a level is a swept volume. Without, it is a height at the still radius. */
    return share * level * (1 - liquid->flare * level) +
           (1 - share) * slosh_wave_of_level(model, level);
}

struct wave_peak accurate_step(const struct payload *payload, const struct payload_stepper *stepper,
                               struct payload_waves *waves, const struct slosh_drive *drive)
{
    struct wave_peak peak = {0};
    for (int i = 0; i < payload->liquid_count; i++) {
        double wave = accurate_wave(payload, i, &stepper->liquids[i], &waves->liquids[i], drive);
        peak = wave_peak_worse(peak, wave_peak_of(&payload->liquids[i], wave));
    }
    return peak;
}
