/*
 * One step of either model, by Strang splitting: half a step of exact free motion, a kick by the
 * midpoint rule from everything else, and the other half. It is of second order in the step.
 */
#include "model/slosh/lanes.h"

/* A struct forcing in floats. */
struct inputs {
    float turn[TURNS], lever[TURNS], heave;
    bool turning;
};

INLINED void add_coupled(const struct linear_terms *terms, const struct inputs *inputs,
                         const struct shape_lanes *at, struct shape_lanes *rate)
{
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        rate->flow[symmetry] += inputs->heave * at->height[symmetry];
    if (!inputs->turning)
        return;
#pragma GCC unroll 4
    for (int from = 0; from < SYMMETRIES; from++) {
        struct coupling_lanes passed[TURNS];
        find_passed(terms, at, from, passed);
#pragma GCC unroll 3
        for (int turn = 0; turn < TURNS; turn++) {
            const int to = from ^ (turn + 1);
            rate->height[to] += inputs->turn[turn] * passed[turn].height_to_height;
            rate->flow[to] += inputs->turn[turn] * passed[turn].flow_to_flow;
            if (turn != SPIN)
                rate->flow[to] += inputs->lever[turn] * passed[turn].height_to_flow;
        }
    }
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

INLINED void add_own(const struct own_terms *own, float share, float axial,
                     const struct shape_lanes *at, struct shape_lanes *rate)
{
    float height[SOURCES], flow[SOURCES];
#pragma GCC unroll 32
    for (int i = 0; i < SOURCES; i++) {
        height[i] = ((const float *)&at->height[sources[i].symmetry])[sources[i].index];
        flow[i] = ((const float *)&at->flow[sources[i].symmetry])[sources[i].index];
    }
    add_products(own->height_by_both, height, flow, false, share, rate->height);
    add_products(own->flow_by_flows, flow, flow, true, share, rate->flow);
    if (own->flare != 0)
        add_products(own->flow_by_heights, height, height, true, share * axial, rate->flow);
}

INLINED void add_scaled(struct shape_lanes *sum, const struct shape_lanes *rate, float dt)
{
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++) {
        sum->height[symmetry] += dt * rate->height[symmetry];
        sum->flow[symmetry] += dt * rate->flow[symmetry];
    }
}

/* Beside a flaring wall the sideways force acts as a lever too, where the own terms do. */
INLINED struct inputs inputs_of(const struct forcing *forcing, float flare)
{
    struct inputs inputs = {.heave = flushed(GRAVITY - forcing->axial)};
    for (int turn = 0; turn < TURNS; turn++) {
        inputs.turn[turn] = flushed(forcing->turn[turn]);
        inputs.lever[turn] =
            flushed(forcing->lever[turn] - flare * forcing->push[turn + 1][PUSH_FORCE]);
        inputs.turning |= fabsf(inputs.turn[turn]) + fabsf(inputs.lever[turn]) > 1e-6F;
    }
    return inputs;
}

WIDE_VECTORS float slosh_advance(const struct slosh_lanes *tables, bool accurate,
                                 const struct slosh_stepper *stepper, struct slosh_state *state,
                                 const struct forcing *forcing, struct shape_lanes *middle)
{
    const struct linear_terms *terms = accurate ? &tables->accurate : &tables->fast;
    struct shape_lanes now, rate = {0};
    slosh_move_freely(stepper, state);
    lanes_of_state(state, &now);
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int i = 0; i < PUSHES; i++)
            rate.flow[symmetry] += flushed(forcing->push[symmetry][i]) * terms->push[symmetry][i];
    const float dt = (float)stepper->dt, share = accurate ? own_share(&tables->own, &now) : 0;
    const struct inputs inputs = inputs_of(forcing, share * tables->own.flare);
    struct shape_lanes guess = rate;
    add_coupled(terms, &inputs, &now, &guess);
    add_scaled(&now, &guess, dt / 2);
    if (share > 0) { /* small, and dear: so taken only once */
        struct shape_lanes own = {0};
        add_own(&tables->own, share, (float)forcing->axial, &now, &own);
        add_scaled(&now, &own, dt / 2);
        add_scaled(&rate, &own, 1);
    }
    add_coupled(terms, &inputs, &now, &rate);
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++) {
            state->height[symmetry][s] += dt * ((float *)&rate.height[symmetry])[s];
            state->flow[symmetry][s] += dt * ((float *)&rate.flow[symmetry])[s];
        }
    slosh_move_freely(stepper, state);
    *middle = now;
    return share;
}

WIDE_VECTORS static float highest_level(const struct slosh_lanes *liquid,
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

static double step_wave(const struct slosh_model *model, bool accurate,
                        const struct slosh_stepper *stepper, struct slosh_state *state,
                        const struct slosh_drive *drive)
{
    const struct slosh_lanes *tables = model->tables.lanes;
    const struct forcing forcing = forcing_of(drive, model->at);
    struct shape_lanes middle;
    const double share = slosh_advance(tables, accurate, stepper, state, &forcing, &middle);
    const double level = highest_level(tables, &forcing, &middle);
    if (fabs(level) > model->range)
        slosh_keep_finite(model, state);
    /* With the own terms a level is a swept volume. Without, it is a height at the still radius. */
    return share * level * (1 - tables->own.flare * level) +
           (1 - share) * slosh_wave_of_level(model, level);
}

double slosh_wave(const struct slosh_model *model, const struct slosh_stepper *stepper,
                  struct slosh_state *state, const struct slosh_drive *drive)
{
    return step_wave(model, false, stepper, state, drive);
}

double accurate_wave(const struct payload *payload, int index, const struct slosh_stepper *stepper,
                     struct slosh_state *state, const struct slosh_drive *drive)
{
    return step_wave(&payload->liquids[index], true, stepper, state, drive);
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
