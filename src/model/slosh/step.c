/*
 * One step of either model, by Strang splitting: half a step of exact free motion, a kick by the
 * midpoint rule from everything else, and the other half. It is of second order in the step.
 */
#include "model/slosh/equations.h"

/* A struct forcing in floats. */
struct inputs {
    float turn[TURNS], lever[TURNS], heave;
    bool turning;
};

static void add_coupled(const struct slosh_tables *tables, bool accurate,
                        const struct inputs *inputs, const struct shape_lanes *at,
                        struct shape_lanes *rate)
{
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        rate->flow[symmetry] += inputs->heave * at->height[symmetry];
    if (!inputs->turning)
        return;
#pragma GCC unroll 4
    for (int from = 0; from < SYMMETRIES; from++) {
        struct coupling passed[TURNS];
        find_passed(tables, accurate, at, from, passed);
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

/* Adds `weight` times a bilinear form of the sources. A symmetric one has half its table. */
static void add_products(const octet table[SOURCES][SOURCES], const float *a, const float *b,
                         bool symmetric, float weight, octet *sum)
{
    octet total[SYMMETRIES] = {0};
#pragma GCC unroll 32
    for (int i = 0; i < SOURCES; i++) {
        octet row[SYMMETRIES] = {0};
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

static void add_own(const struct slosh_model *model, float share, float axial,
                    const struct shape_lanes *at, struct shape_lanes *rate)
{
    const struct slosh_tables *tables = model->tables;
    float height[SOURCES], flow[SOURCES];
#pragma GCC unroll 32
    for (int i = 0; i < SOURCES; i++) {
        height[i] = ((const float *)&at->height[sources[i].symmetry])[sources[i].index];
        flow[i] = ((const float *)&at->flow[sources[i].symmetry])[sources[i].index];
    }
    add_products(tables->height_by_both, height, flow, false, share, rate->height);
    add_products(tables->flow_by_flows, flow, flow, true, share, rate->flow);
    if (model->flare != 0)
        add_products(tables->flow_by_heights, height, height, true, share * axial, rate->flow);
}

static void add_scaled(struct shape_lanes *sum, const struct shape_lanes *rate, float dt)
{
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++) {
        sum->height[symmetry] += dt * rate->height[symmetry];
        sum->flow[symmetry] += dt * rate->flow[symmetry];
    }
}

/* Shapes that a model does not have only ring on. */
static void keep_shapes(const octet has[SYMMETRIES], struct shape_lanes *rate)
{
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++) {
        rate->height[symmetry] *= has[symmetry];
        rate->flow[symmetry] *= has[symmetry];
    }
}

/* Beside a flaring wall the sideways force acts as a lever too, where the own terms do. */
static struct inputs inputs_of(const struct forcing *forcing, float flare)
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

VECTORISED float slosh_advance(const struct slosh_model *model, bool accurate,
                               const struct slosh_stepper *stepper, struct slosh_state *state,
                               const struct forcing *forcing, struct shape_lanes *middle)
{
    const struct slosh_tables *tables = model->tables;
    struct shape_lanes now, rate = {0};
    slosh_move_freely(stepper, state);
    lanes_of_state(state, &now);
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int i = 0; i < PUSHES; i++)
            rate.flow[symmetry] += flushed(forcing->push[symmetry][i]) * tables->push[symmetry][i];
    const float dt = (float)stepper->dt, share = accurate ? own_share(tables, &now) : 0;
    const struct inputs inputs = inputs_of(forcing, share * (float)model->flare);
    struct shape_lanes guess = rate;
    add_coupled(tables, accurate, &inputs, &now, &guess);
    keep_shapes(tables->has[accurate], &guess);
    add_scaled(&now, &guess, dt / 2);
    if (share > 0) { /* small, and dear: so taken only once */
        struct shape_lanes own = {0};
        add_own(model, share, (float)forcing->axial, &now, &own);
        add_scaled(&now, &own, dt / 2);
        add_scaled(&rate, &own, 1);
    }
    add_coupled(tables, accurate, &inputs, &now, &rate);
    keep_shapes(tables->has[accurate], &rate);
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++) {
            state->height[symmetry][s] += dt * ((float *)&rate.height[symmetry])[s];
            state->flow[symmetry][s] += dt * ((float *)&rate.flow[symmetry])[s];
        }
    slosh_move_freely(stepper, state);
    *middle = now;
    return share;
}

/* The level that the shapes of each symmetry make at the places of the first quarter. */
static void find_levels(const struct slosh_tables *tables, const struct forcing *forcing,
                        const struct shape_lanes *at, float levels[SYMMETRIES][QUARTER_PLACES])
{
    for (int place = 0; place < QUARTER_PLACES; place += OCTET)
#pragma GCC unroll 4
        for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++) {
            octet sum = {0};
            if (symmetry == ODD_X || symmetry == ODD_Y)
                sum = flushed(forcing->slope[symmetry - ODD_X]) *
                      OCTET_AT(tables->rest[symmetry - ODD_X] + place);
#pragma GCC unroll 8
            for (int s = 0; s < SHAPES_EACH; s++)
                sum += ((const float *)&at->height[symmetry])[s] *
                       OCTET_AT(tables->wall[symmetry][s] + place);
            *(octet *)(levels[symmetry] + place) = sum;
        }
}

VECTORISED static float highest_level(const struct slosh_tables *tables,
                                      const struct forcing *forcing, const struct shape_lanes *at)
{
    float of[SYMMETRIES][QUARTER_PLACES], top[QUARTER_PLACES];
    find_levels(tables, forcing, at, of);
    for (int i = 0; i < QUARTER_PLACES; i++) /* the highest of its four mirror images */
        top[i] = greaterf(of[EVEN][i] + of[ODD_BOTH][i] + fabsf(of[ODD_X][i] + of[ODD_Y][i]),
                          of[EVEN][i] - of[ODD_BOTH][i] + fabsf(of[ODD_X][i] - of[ODD_Y][i]));
    for (int i = 0; i < 4; i++)
        top[i] = greaterf(greaterf(top[i], top[i + 4]), greaterf(top[i + 8], top[i + 12]));
    return greaterf(greaterf(top[0], top[1]), greaterf(top[2], top[3]));
}

VECTORISED int slosh_crest_place(const struct slosh_tables *tables, const struct forcing *forcing,
                                 const struct slosh_state *state)
{
    struct shape_lanes at;
    float of[SYMMETRIES][QUARTER_PLACES], levels[SLOSH_PLACES] = {0};
    int best = 0;
    lanes_of_state(state, &at);
    find_levels(tables, forcing, &at, of);
    for (int place = 0; place < SLOSH_PLACES; place++) {
        for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
            levels[place] += mirror_sign(symmetry, place) * of[symmetry][place % QUARTER_PLACES];
        best = levels[place] > levels[best] ? place : best;
    }
    return best;
}

/* Outside its range the model may grow without bound. This scales a state back to a huge one. */
static void keep_finite(const struct slosh_model *model, struct slosh_state *state)
{
    const double huge = 100 * model->radius;
    double sum = 0;
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++)
            sum += fabs(state->height[symmetry][s]) + fabs(state->flow[symmetry][s]);
    for (int symmetry = 0; symmetry < SYMMETRIES && sum > huge; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++) {
            state->height[symmetry][s] *= huge / sum;
            state->flow[symmetry][s] *= huge / sum;
        }
}

double slosh_wave(const struct slosh_model *model, bool accurate,
                  const struct slosh_stepper *stepper, struct slosh_state *state,
                  const struct slosh_drive *drive)
{
    const struct forcing forcing = forcing_of(drive, model->at);
    struct shape_lanes middle;
    const double share = slosh_advance(model, accurate, stepper, state, &forcing, &middle);
    const double level = highest_level(model->tables, &forcing, &middle);
    if (fabs(level) > model->range)
        keep_finite(model, state);
    /* With the own terms a level is a swept volume. Without, it is a height at the still radius. */
    return share * level * (1 - model->flare * level) +
           (1 - share) * slosh_wave_of_level(model, level);
}
