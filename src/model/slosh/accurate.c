/*
 * The same splitting as in model/slosh/slosh.c, with the shapes of one symmetry in one vector. The
 * wave's own terms are those of second order in Craig and Sulem's expansion:
 *
 *     e' += -div(e grad p) - k(e k p)        p' += ((k p)^2 - |grad p|^2) / 2
 *
 * Both come from one cubic energy, e (|grad p|^2 - (k p)^2) / 2, so one tensor holds them.
 */
#include "model/slosh/accurate.h"

#include <stdlib.h>

#include "model/slosh/equations.h"

_Static_assert((int)SHAPES_EACH == LANE_COUNT, "a vector holds the shapes of one symmetry");

/*
 * The own terms are the first of a series that diverges for steep waves. They fade out between
 * these two steepnesses, wave number times height; measured waves above them fit best without.
 */
#define FADE_FROM 0.43F
#define FADE_TO 0.64F

enum { WALL_VECTORS = QUARTER_PLACES / LANE_COUNT };

struct coupling_lanes {
    lanes height_to_height, flow_to_flow, height_to_flow;
};

/* Each vector runs over the shapes that receive. Before it come their symmetry and the giver. */
struct accurate_liquid {
    /* [symmetry of e][e][symmetry of the vector][p], whose symmetry follows from those two */
    lanes energy[SYMMETRIES][SHAPES_EACH][SYMMETRIES][SHAPES_EACH];
    struct coupling_lanes couplings[TURNS][SYMMETRIES][SHAPES_EACH];
    lanes push[SYMMETRIES][PUSHES];
    lanes per_norm[SYMMETRIES];
    lanes steep_by_height[SYMMETRIES], steep_by_flow[SYMMETRIES]; /* squared, by their squares */
    lanes wall[SYMMETRIES][SHAPES_EACH][WALL_VECTORS];
    lanes rest[2][WALL_VECTORS]; /* what the shapes miss of a unit slope along x and y, m */
    struct slosh_model fast;
} __attribute__((aligned(64)));

struct accurate_model {
    int count;
    struct accurate_liquid liquids[MAX_LIQUIDS];
};

struct accurate_model *accurate_model_create(void)
{
    struct accurate_model *model =
        allocated(aligned_alloc(_Alignof(struct accurate_model), sizeof *model));
    model->count = 0;
    return model;
}

/* The energy's tensor for two flows, with each height whose symmetry is that of their product. */
WIDE_VECTORS static void project_energy(struct accurate_liquid *liquid,
                                        const struct surface *surface, struct shape_id a,
                                        struct shape_id b)
{
    const struct modal_basis *basis = &liquid->fast.tables.basis;
    const struct field *p = &surface->shapes[a.symmetry][a.index];
    const struct field *q = &surface->shapes[b.symmetry][b.index];
    const float rises =
        (float)(basis->stiffness[a.symmetry][a.index] * basis->stiffness[b.symmetry][b.index]);
    const int symmetry = (int)(a.symmetry ^ b.symmetry);
    lanes sums[SHAPES_EACH] = {0};
    for (int i = 0; i < surface->count; i += LANE_COUNT) {
        lanes head =
            LANES_AT(surface->area + i) *
            (LANES_AT(p->dx + i) * LANES_AT(q->dx + i) + LANES_AT(p->dy + i) * LANES_AT(q->dy + i) -
             rises * LANES_AT(p->value + i) * LANES_AT(q->value + i));
        for (int e = 0; e < SHAPES_EACH; e++)
            sums[e] += head * LANES_AT(surface->shapes[symmetry][e].value + i);
    }
    for (int e = 0; e < SHAPES_EACH; e++)
        liquid->energy[symmetry][e][a.symmetry][b.index][a.index] =
            liquid->energy[symmetry][e][b.symmetry][a.index][b.index] = lanes_total(&sums[e]);
}

static void project_shape(struct accurate_liquid *liquid, const struct surface *surface,
                          struct shape_id to)
{
    const int symmetry = (int)to.symmetry, s = to.index;
    float push[PUSHES];
    surface_push(surface, to, push);
    for (int input = 0; input < PUSHES; input++)
        liquid->push[symmetry][input][s] = push[input];
    liquid->per_norm[symmetry][s] = surface_per_norm(surface, to);
    for (int turn = 0; turn < TURNS; turn++)
        for (int from = 0; from < SHAPES_EACH; from++) {
            struct slosh_coupling by =
                surface_coupling(surface, turn, to, (struct shape_id){symmetry ^ (turn + 1), from});
            liquid->couplings[turn][symmetry][from].height_to_height[s] = by.height_to_height;
            liquid->couplings[turn][symmetry][from].flow_to_flow[s] = by.flow_to_flow;
            liquid->couplings[turn][symmetry][from].height_to_flow[s] = by.height_to_flow;
        }
    for (int v = 0; v < WALL_VECTORS; v++)
        liquid->wall[symmetry][s][v] = LANES_AT(surface->wall[symmetry][s] + v * LANE_COUNT);
    for (int other = 0; other <= symmetry * SHAPES_EACH + s; other++)
        project_energy(liquid, surface, to,
                       (struct shape_id){other / SHAPES_EACH, other % SHAPES_EACH});
}

/* By energy, so that it does not pulse as the wave swings. */
static void weigh_steepness(struct accurate_liquid *liquid)
{
    const struct modal_basis *basis = &liquid->fast.tables.basis;
    const double lowest = lesser(basis->stiffness[ODD_X][0], basis->stiffness[ODD_Y][0]);
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++) {
            double stiffness = basis->stiffness[symmetry][s];
            double weight = stiffness / lowest * square(greater(lowest, 1 / basis->fill));
            liquid->steep_by_height[symmetry][s] = (float)weight;
            liquid->steep_by_flow[symmetry][s] = (float)(weight * stiffness / GRAVITY);
        }
}

static void load_liquid(struct accurate_liquid *liquid, const struct slosh_model *fast)
{
    struct surface surface;
    surface_sample(&fast->tables.basis, &surface);
    liquid->fast = *fast;
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++)
            project_shape(liquid, &surface, (struct shape_id){symmetry, s});
    for (int axis = 0; axis < 2; axis++)
        for (int v = 0; v < WALL_VECTORS; v++) {
            liquid->rest[axis][v] = LANES_AT(surface.wall_at[axis] + v * LANE_COUNT);
            for (int s = 0; s < SHAPES_EACH; s++)
                liquid->rest[axis][v] +=
                    liquid->push[ODD_X + axis][PUSH_FORCE][s] * liquid->wall[ODD_X + axis][s][v];
        }
    weigh_steepness(liquid);
}

void accurate_model_load(struct accurate_model *model, const struct payload *payload)
{
    model->count = payload->liquid_count;
    for (int i = 0; i < model->count; i++)
        load_liquid(&model->liquids[i], &payload->liquids[i]);
}

struct slosh_coupling accurate_coupling(const struct accurate_model *model, int liquid,
                                        enum turn turn, struct shape_id to, int from)
{
    const struct coupling_lanes *by = &model->liquids[liquid].couplings[turn][to.symmetry][from];
    return (struct slosh_coupling){by->height_to_height[to.index], by->flow_to_flow[to.index],
                                   by->height_to_flow[to.index]};
}

float accurate_push(const struct accurate_model *model, int liquid, struct shape_id shape,
                    int input)
{
    return model->liquids[liquid].push[shape.symmetry][input][shape.index];
}

const float *accurate_wall(const struct accurate_model *model, int liquid, struct shape_id shape)
{
    return (const float *)OF_SHAPE(model->liquids[liquid].wall, shape);
}

INLINED void find_linear_rates(const struct accurate_liquid *liquid, const struct forcing *forcing,
                               const struct shape_lanes *at, struct shape_lanes *rate)
{
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++) {
        lanes height = {0}, flow = flushed(GRAVITY - forcing->axial) * at->height[symmetry];
        for (int input = 0; input < PUSHES; input++)
            flow += flushed(forcing->push[symmetry][input]) * liquid->push[symmetry][input];
        for (int turn = 0; turn < TURNS; turn++) {
            const float *heights = (const float *)&at->height[symmetry ^ (turn + 1)];
            const float *flows = (const float *)&at->flow[symmetry ^ (turn + 1)];
            lanes carried_height = {0}, carried_flow = {0}, levered = {0};
            for (int s = 0; s < SHAPES_EACH; s++) {
                carried_height +=
                    liquid->couplings[turn][symmetry][s].height_to_height * heights[s];
                carried_flow += liquid->couplings[turn][symmetry][s].flow_to_flow * flows[s];
                if (turn != SPIN)
                    levered += liquid->couplings[turn][symmetry][s].height_to_flow * heights[s];
            }
            height += flushed(forcing->turn[turn]) * carried_height;
            flow += flushed(forcing->turn[turn]) * carried_flow +
                    flushed(forcing->lever[turn]) * levered;
        }
        rate->height[symmetry] = height;
        rate->flow[symmetry] = flow;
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

INLINED void add_own_rates(const struct accurate_liquid *liquid, const struct shape_lanes *at,
                           struct shape_lanes *rate)
{
    const float share = share_of_own_terms(liquid, at);
    if (share == 0)
        return;
    struct shape_lanes by = {0}; /* the energy's gradient, by flow and by height */
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int e = 0; e < SHAPES_EACH; e++) {
            if (liquid->per_norm[symmetry][e] == 0)
                continue;
            lanes head = {0};
#pragma GCC unroll 4
            for (int to = 0; to < SYMMETRIES; to++) {
                const lanes *tensor = liquid->energy[symmetry][e][to];
                const float *flows = (const float *)&at->flow[symmetry ^ to];
                lanes sum = tensor[0] * flows[0];
#pragma GCC unroll 8
                for (int p = 1; p < SHAPES_EACH; p++)
                    sum += tensor[p] * flows[p];
                by.flow[to] += at->height[symmetry][e] * sum;
                head += at->flow[to] * sum;
            }
            by.height[symmetry][e] = lanes_total(&head) / 2;
        }
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++) {
        rate->height[symmetry] += share * liquid->per_norm[symmetry] * by.flow[symmetry];
        rate->flow[symmetry] -= share * liquid->per_norm[symmetry] * by.height[symmetry];
    }
}

WIDE_VECTORS static float find_levels(const struct accurate_liquid *liquid,
                                      const struct forcing *forcing, const struct shape_lanes *at,
                                      float levels[SLOSH_PLACES])
{
    lanes sums[SYMMETRIES][WALL_VECTORS] = {0};
    for (int v = 0; v < WALL_VECTORS; v++) {
        for (int axis = 0; axis < 2; axis++)
            sums[ODD_X + axis][v] = flushed(forcing->slope[axis]) * liquid->rest[axis][v];
        for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
            for (int s = 0; s < SHAPES_EACH; s++)
                sums[symmetry][v] += at->height[symmetry][s] * liquid->wall[symmetry][s][v];
    }
    const float *even = (float *)sums[EVEN], *x = (float *)sums[ODD_X], *y = (float *)sums[ODD_Y];
    const float *both = (float *)sums[ODD_BOTH];
    for (int mirrors = 0; levels && mirrors < 4; mirrors++) {
        const float sign_x = mirrors & MIRROR_X ? -1 : 1, sign_y = mirrors & MIRROR_Y ? -1 : 1;
        for (int i = 0; i < QUARTER_PLACES; i++)
            levels[mirrors * QUARTER_PLACES + i] =
                even[i] + sign_x * x[i] + sign_y * y[i] + sign_x * sign_y * both[i];
    }
    float highest[QUARTER_PLACES], crest = -INFINITY;
    for (int i = 0; i < QUARTER_PLACES; i++)
        highest[i] = highest_mirror(even[i], x[i], y[i], both[i]);
    for (int i = 0; i < QUARTER_PLACES; i++)
        crest = crest > highest[i] ? crest : highest[i];
    return crest;
}

WIDE_VECTORS static void advance(const struct accurate_liquid *liquid,
                                 const struct slosh_stepper *stepper, struct slosh_state *state,
                                 const struct forcing *forcing, struct shape_lanes *middle)
{
    const float dt = (float)stepper->dt;
    struct shape_lanes start, rate;
    slosh_move_freely(stepper, state);
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++) {
            ((float *)&start.height[symmetry])[s] = flushed(state->height[symmetry][s]);
            ((float *)&start.flow[symmetry])[s] = flushed(state->flow[symmetry][s]);
        }
    find_linear_rates(liquid, forcing, &start, &rate);
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++) {
        middle->height[symmetry] = start.height[symmetry] + dt / 2 * rate.height[symmetry];
        middle->flow[symmetry] = start.flow[symmetry] + dt / 2 * rate.flow[symmetry];
    }
    find_linear_rates(liquid, forcing, middle, &rate);
    add_own_rates(liquid, middle, &rate);
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++) {
            state->height[symmetry][s] += dt * ((float *)&rate.height[symmetry])[s];
            state->flow[symmetry][s] += dt * ((float *)&rate.flow[symmetry])[s];
        }
    slosh_move_freely(stepper, state);
}

void accurate_advance(const struct accurate_model *model, int liquid,
                      const struct slosh_stepper *stepper, struct slosh_state *state,
                      const struct forcing *forcing, struct shape_lanes *middle)
{
    advance(&model->liquids[liquid], stepper, state, forcing, middle);
}

double accurate_liquid_step(const struct accurate_model *model, int liquid,
                            const struct slosh_stepper *stepper, struct slosh_state *state,
                            const struct slosh_drive *drive, float levels[SLOSH_PLACES])
{
    const struct slosh_model *fast = &model->liquids[liquid].fast;
    const struct forcing forcing = forcing_of(drive, fast->at);
    struct shape_lanes middle;
    advance(&model->liquids[liquid], stepper, state, &forcing, &middle);
    double level = find_levels(&model->liquids[liquid], &forcing, &middle, levels);
    if (fabs(level) > fast->range)
        slosh_keep_finite(fast, state);
    return level;
}

struct wave_peak accurate_step(const struct accurate_model *model,
                               const struct payload_stepper *stepper, struct payload_waves *waves,
                               const struct slosh_drive *drive)
{
    struct wave_peak peak = {0};
    for (int i = 0; i < model->count; i++) {
        const struct slosh_model *fast = &model->liquids[i].fast;
        double level =
            accurate_liquid_step(model, i, &stepper->liquids[i], &waves->liquids[i], drive, NULL);
        peak = wave_peak_worse(peak, wave_peak_of(fast, slosh_wave_of_level(fast, level)));
    }
    return peak;
}
