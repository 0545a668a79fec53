/*
 * To the equations of model/slosh/surface.c this adds the wave's own terms of second order, as in
 * Craig and Sulem's expansion. Where the wall flares by c, the surface's points move along it, and
 * e is the volume that they sweep. With w = k p, the terms are those of the cubic energy
 *
 *     e (|grad p|^2 - w^2) / 2 - c e w x.grad p - c f_z e^3 / 3 + c e^2 x.grad(f.x + F') / 2
 */
#include "model/slosh/lanes.h"

#include <stdlib.h>
#include <string.h>

/* The integrals of `density` times each shape of one symmetry. */
WIDE_VECTORS static void project(const struct surface *surface, const float *density,
                                 enum symmetry symmetry, float integrals[SHAPES_EACH])
{
    lanes sums[SHAPES_EACH] = {0};
    for (int i = 0; i < surface->count; i += LANE_COUNT)
        for (int s = 0; s < SHAPES_EACH; s++)
            sums[s] += LANES_AT(surface->area + i) * LANES_AT(density + i) *
                       LANES_AT(surface->shapes[symmetry][s].value + i);
    for (int s = 0; s < SHAPES_EACH; s++)
        integrals[s] = lanes_total(&sums[s]);
}

/* The second derivative of the kinetic energy's density by two flows, for a unit height. */
static void kinetic_density(const struct slosh_lanes *liquid, const struct surface *surface,
                            struct shape_id a, struct shape_id b, float *restrict density)
{
    const struct field *p = &OF_SHAPE(surface->shapes, a), *q = &OF_SHAPE(surface->shapes, b);
    const float k_p = (float)OF_SHAPE(surface->basis->stiffness, a),
                k_q = (float)OF_SHAPE(surface->basis->stiffness, b);
    const float *x = surface->at[0], *y = surface->at[1];
    for (int i = 0; i < surface->count; i++) {
        float w_p = k_p * p->value[i], w_q = k_q * q->value[i];
        density[i] = p->dx[i] * q->dx[i] + p->dy[i] * q->dy[i] - w_p * w_q -
                     liquid->own.flare * (x[i] * (w_p * q->dx[i] + w_q * p->dx[i]) +
                                          y[i] * (w_p * q->dy[i] + w_q * p->dy[i]));
    }
}

/* The terms that have this source's flow, and the flow of `other`, which may be any shape. */
static void project_flows(struct slosh_lanes *liquid, const struct surface *surface, int source,
                          struct shape_id other)
{
    const enum symmetry symmetry = sources[source].symmetry ^ other.symmetry;
    float density[SURFACE_POINTS], energy[SHAPES_EACH];
    kinetic_density(liquid, surface, sources[source], other, density);
    project(surface, density, symmetry, energy);
    for (int i = 0; i < SOURCES; i++) {
        if (sources[i].symmetry == symmetry)
            liquid->own.height_by_both[i][source][other.index] =
                energy[sources[i].index] * OF_SHAPE(surface->per_norm, other);
        if (sources[i].symmetry == other.symmetry && sources[i].index == other.index)
            liquid->own.flow_by_flows[source][i] = (i == source ? -0.5F : -1) * LANES_AT(energy) *
                                                   LANES_AT(surface->per_norm[symmetry]);
    }
}

static void project_heights(struct slosh_lanes *liquid, const struct surface *surface, int a, int b)
{
    const enum symmetry symmetry = sources[a].symmetry ^ sources[b].symmetry;
    float density[SURFACE_POINTS], integrals[SHAPES_EACH];
    for (int i = 0; i < surface->count; i++)
        density[i] = OF_SHAPE(surface->shapes, sources[a]).value[i] *
                     OF_SHAPE(surface->shapes, sources[b]).value[i];
    project(surface, density, symmetry, integrals);
    liquid->own.flow_by_heights[a][b] = (a == b ? 1.0F : 2.0F) * liquid->own.flare *
                                        LANES_AT(integrals) * LANES_AT(surface->per_norm[symmetry]);
}

static void project_shape(struct slosh_lanes *liquid, const struct surface *surface,
                          struct shape_id to)
{
    const int symmetry = (int)to.symmetry, s = to.index;
    float push[PUSHES];
    surface_push(surface, to, push);
    if (OF_SHAPE(surface->basis->stiffness, to) > 0)
        liquid->accurate.counts[symmetry] = s + 1;
    for (int input = 0; input < PUSHES; input++)
        liquid->accurate.push[symmetry][input][s] = push[input];
    for (int turn = 0; turn < TURNS; turn++)
        for (int from = 0; from < SHAPES_EACH; from++) {
            struct slosh_coupling by =
                surface_coupling(surface, turn, to, (struct shape_id){symmetry ^ (turn + 1), from},
                                 liquid->own.flare);
            liquid->accurate.couplings[symmetry ^ (turn + 1)][from][turn].height_to_height[s] =
                by.height_to_height;
            liquid->accurate.couplings[symmetry ^ (turn + 1)][from][turn].flow_to_flow[s] =
                by.flow_to_flow;
            liquid->accurate.couplings[symmetry ^ (turn + 1)][from][turn].height_to_flow[s] =
                by.height_to_flow;
        }
    for (int v = 0; v < WALL_VECTORS; v++)
        liquid->wall[symmetry][s][v] = LANES_AT(surface->wall[symmetry][s] + v * LANE_COUNT);
    for (int source = 0; source < SOURCES; source++)
        project_flows(liquid, surface, source, to);
}

/* By energy, so that it does not pulse as the wave swings. In shallows the depth sets the scale. */
static void weigh_steepness(struct slosh_lanes *liquid, const struct modal_basis *basis)
{
    const double lowest = lesser(basis->stiffness[ODD_X][0], basis->stiffness[ODD_Y][0]);
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++) {
            double stiffness = basis->stiffness[symmetry][s];
            double weight = stiffness / lowest * square(greater(lowest, 1 / basis->fill));
            liquid->own.steep_by_height[symmetry][s] = (float)weight;
            liquid->own.steep_by_flow[symmetry][s] = (float)(weight * stiffness / GRAVITY);
        }
}

static void load_liquid(struct slosh_lanes *liquid, const struct slosh_model *fast)
{
    struct surface surface;
    surface_sample(&fast->tables.basis, &surface);
    liquid->own.flare = (float)fast->tables.flare;
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++)
            project_shape(liquid, &surface, (struct shape_id){symmetry, s});
    for (int a = 0; a < SOURCES && liquid->own.flare != 0; a++)
        for (int b = a; b < SOURCES; b++)
            project_heights(liquid, &surface, a, b);
    for (int axis = 0; axis < 2; axis++)
        for (int v = 0; v < WALL_VECTORS; v++) {
            liquid->rest[axis][v] = LANES_AT(surface.wall_at[axis] + v * LANE_COUNT);
            for (int s = 0; s < SHAPES_EACH; s++)
                liquid->rest[axis][v] += liquid->accurate.push[ODD_X + axis][PUSH_FORCE][s] *
                                         liquid->wall[ODD_X + axis][s][v];
        }
    weigh_steepness(liquid, surface.basis);
}

static void spread_fast(struct linear_terms *terms, const struct slosh_tables *tables)
{
    for (int n = 0; n < FAST_SHAPES; n++) {
        const struct shape_id shape = fast_shapes[n].shape;
        terms->counts[shape.symmetry]++;
        for (int input = 0; input < PUSHES; input++)
            terms->push[shape.symmetry][input][shape.index] = tables->push[n][input];
    }
    for (int i = 0; i < FAST_COUPLINGS; i++) {
        const struct fast_pair pair = fast_pairs[i];
        const int to = fast_shapes[pair.to].shape.index;
        struct coupling_lanes *by = &OF_FAST(terms->couplings, pair.from)[pair.turn];
        by->height_to_height[to] = tables->couplings[i].height_to_height;
        by->flow_to_flow[to] = tables->couplings[i].flow_to_flow;
        by->height_to_flow[to] = tables->couplings[i].height_to_flow;
    }
}

/* A box feels its spin, so its fast model keeps all that spin couples, and the twists it drives. */
static void add_spin_of_box(struct linear_terms *fast, const struct linear_terms *accurate)
{
    fast->counts[ODD_BOTH] = BOX_TWISTS;
    for (int to = 0; to < SYMMETRIES; to++) {
        lanes kept = {0};
        for (int s = 0; s < fast->counts[to]; s++)
            kept[s] = 1;
        for (int input = 0; input < PUSHES; input++)
            fast->push[to][input] = kept * accurate->push[to][input];
        for (int i = 0; i < TURNS * SHAPES_EACH; i++) {
            const int turn = i % TURNS, from = to ^ (turn + 1);
            const struct coupling_lanes *by = &accurate->couplings[from][i / TURNS][turn];
            fast->couplings[from][i / TURNS][turn] = (struct coupling_lanes){
                kept * by->height_to_height, kept * by->flow_to_flow, kept * by->height_to_flow};
        }
    }
}

struct shared_lanes *shared_lanes_create(struct slosh_model *liquids, int count)
{
    const size_t size = sizeof(struct shared_lanes) + count * sizeof(struct slosh_lanes);
    struct shared_lanes *shared = allocated(aligned_alloc(_Alignof(struct shared_lanes), size));
    memset(shared, 0, size);
    atomic_init(&shared->users, 1);
    for (int i = 0; i < count; i++) {
        load_liquid(&shared->liquids[i], &liquids[i]);
        spread_fast(&shared->liquids[i].fast, &liquids[i].tables);
        if (liquids[i].tables.basis.box)
            add_spin_of_box(&shared->liquids[i].fast, &shared->liquids[i].accurate);
        liquids[i].tables.lanes = &shared->liquids[i];
    }
    return shared;
}
