/*
 * Galerkin projection of the liquid's equations on its shapes.
 *
 * With e the surface's height, p its potential, f the specific force, F the potential that turning
 * stirs, V the velocity that turning gives a point of the surface, and U = grad F - V sideways:
 *
 *     e' = k p - div(e U)
 *     p' = -f_z e - f.x - F' - (|U|^2 - |V|^2) / 2 - V_z' e - U.grad p
 *
 * The accurate model adds the wave's own terms of second order, as in Craig and Sulem's expansion.
 * Where the wall flares by c, the surface's points move along it, and e is the volume that they
 * sweep. With w = k p, the terms are those of the cubic energy
 *
 *     e (|grad p|^2 - w^2) / 2 - c e w x.grad p - c f_z e^3 / 3 + c e^2 x.grad(f.x + F') / 2
 */
#include "model/slosh/surface.h"

#include <stdlib.h>
#include <string.h>

#define FLARE_SPAN 0.002 /* a small wave, over which the wall's slope is taken, m */

enum { BOX_TWISTS = 3 }; /* of ODD_BOTH in the fast model of a box, which feels its spin */

/* The integral of a product. */
static float inner(const struct surface *surface, const float *a, const float *b)
{
    octet sum = {0};
    for (int i = 0; i < surface->count; i += OCTET)
        sum += OCTET_AT(surface->area + i) * OCTET_AT(a + i) * OCTET_AT(b + i);
    return octet_total(&sum);
}

/* Sets how much of each shape of one symmetry there is in `factor` times a density. */
static void project(const struct surface *surface, const float *density, enum symmetry symmetry,
                    float factor, octet *shares)
{
    for (int s = 0; s < SHAPES_EACH; s++)
        (*shares)[s] = factor * surface->per_norm[symmetry][s] *
                       inner(surface, surface->shapes[symmetry][s].value, density);
}

/* V and U for a unit turn. */
struct turning {
    float rigid[3][SURFACE_POINTS], relative[2][SURFACE_POINTS];
};

static void find_turning(const struct surface *surface, enum turn turn, struct turning *by)
{
    for (int i = 0; i < surface->count; i++) {
        by->rigid[0][i] = turn == SPIN ? -surface->at[1][i] : 0;
        by->rigid[1][i] = turn == SPIN ? surface->at[0][i] : 0;
        by->rigid[2][i] = turn == SPIN ? 0 : -surface->at[turn][i];
        by->relative[0][i] = surface->stirred[turn].dx[i] - by->rigid[0][i];
        by->relative[1][i] = surface->stirred[turn].dy[i] - by->rigid[1][i];
    }
}

/* The term of (|U|^2 - |V|^2) / 2 that has these two turns. */
static void project_head(struct slosh_tables *tables, const struct surface *surface,
                         const struct turning turnings[TURNS], enum turn a, enum turn b)
{
    const struct turning *one = &turnings[a], *other = &turnings[b];
    const enum symmetry to = (a + 1) ^ (b + 1);
    float head[SURFACE_POINTS] = {0};
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < surface->count; i++)
            head[i] += (axis < 2 ? one->relative[axis][i] * other->relative[axis][i] : 0) -
                       one->rigid[axis][i] * other->rigid[axis][i];
    project(surface, head, to, a == b ? -0.5F : -1,
            &tables->push[to][a == b ? a : PUSH_OTHER_TURNS]);
}

/* What a turn passes on from one shape. */
static void project_coupling(struct slosh_tables *tables, const struct surface *surface,
                             enum turn turn, const struct turning *by, struct shape_id from,
                             float flare)
{
    const struct field *giver = &OF_SHAPE(surface->shapes, from);
    const enum symmetry to = from.symmetry ^ (turn + 1);
    struct coupling *coupling = &OF_SHAPE(tables->couplings, from)[turn];
    float flux[2][SURFACE_POINTS], carried[SURFACE_POINTS], lever[SURFACE_POINTS];
    for (int i = 0; i < surface->count; i++) {
        const float x = by->relative[0][i], y = by->relative[1][i];
        flux[0][i] = x * giver->value[i];
        flux[1][i] = y * giver->value[i];
        carried[i] = x * giver->dx[i] + y * giver->dy[i];
        lever[i] = (by->rigid[2][i] + flare * (surface->at[0][i] * x + surface->at[1][i] * y)) *
                   giver->value[i];
    }
    for (int s = 0; s < SHAPES_EACH; s++)
        coupling->height_to_height[s] =
            surface->per_norm[to][s] * (inner(surface, surface->shapes[to][s].dx, flux[0]) +
                                        inner(surface, surface->shapes[to][s].dy, flux[1]));
    project(surface, carried, to, -1, &coupling->flow_to_flow);
    project(surface, lever, to, -1, &coupling->height_to_flow);
}

static void project_turn(struct slosh_tables *tables, const struct surface *surface,
                         const struct turning turnings[TURNS], enum turn turn, float flare)
{
    octet *push = tables->push[turn + 1];
    if (turn != SPIN)
        project(surface, surface->at[turn], turn + 1, -1, &push[PUSH_FORCE]);
    project(surface, surface->stirred[turn].value, turn + 1, -1, &push[PUSH_TURN]);
    project_head(tables, surface, turnings, turn, turn);
    project_head(tables, surface, turnings, turn, (turn + 1) % TURNS);
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++)
            project_coupling(tables, surface, turn, &turnings[turn], (struct shape_id){symmetry, s},
                             flare);
}

/* The second derivative of the kinetic energy's density by two flows, for a unit height. */
static void kinetic_density(const struct surface *surface, struct shape_id a, struct shape_id b,
                            float flare, float *restrict density)
{
    const struct field *p = &OF_SHAPE(surface->shapes, a), *q = &OF_SHAPE(surface->shapes, b);
    const float k_p = (float)OF_SHAPE(surface->stiffness, a);
    const float k_q = (float)OF_SHAPE(surface->stiffness, b);
    const float *x = surface->at[0], *y = surface->at[1];
    for (int i = 0; i < surface->count; i++) {
        float w_p = k_p * p->value[i], w_q = k_q * q->value[i];
        density[i] = p->dx[i] * q->dx[i] + p->dy[i] * q->dy[i] - w_p * w_q -
                     flare * (x[i] * (w_p * q->dx[i] + w_q * p->dx[i]) +
                              y[i] * (w_p * q->dy[i] + w_q * p->dy[i]));
    }
}

/* The own terms that have these two sources. */
static void project_own(struct slosh_tables *tables, const struct surface *surface, int a, int b,
                        float flare)
{
    const enum symmetry to = sources[a].symmetry ^ sources[b].symmetry;
    const float *height = OF_SHAPE(surface->shapes, sources[a]).value, times = a == b ? 1 : 2;
    float density[SURFACE_POINTS];
    for (int s = 0; s < SHAPES_EACH; s++) {
        kinetic_density(surface, sources[b], (struct shape_id){to, s}, flare, density);
        tables->height_by_both[a][b][s] =
            surface->per_norm[to][s] * inner(surface, height, density);
    }
    if (a > b)
        return;
    kinetic_density(surface, sources[a], sources[b], flare, density);
    project(surface, density, to, -times / 2, &tables->flow_by_flows[a][b]);
    for (int i = 0; i < surface->count; i++)
        density[i] = height[i] * OF_SHAPE(surface->shapes, sources[b]).value[i];
    project(surface, density, to, times * flare, &tables->flow_by_heights[a][b]);
}

static void list_shape(struct slosh_model *model, struct surface *surface, struct shape_id shape)
{
    struct slosh_tables *tables = model->tables;
    const int fast_counts[SYMMETRIES] = {2, SLOSH_MODES, SLOSH_MODES, model->box ? BOX_TWISTS : 1};
    const double stiffness = OF_SHAPE(model->stiffness, shape) =
        OF_SHAPE(surface->stiffness, shape);
    if (stiffness == 0)
        return;
    const float *value = OF_SHAPE(surface->shapes, shape).value;
    OF_SHAPE(surface->per_norm, shape) = 1 / inner(surface, value, value);
    for (int accurate = shape.index >= fast_counts[shape.symmetry]; accurate < 2; accurate++) {
        OF_SHAPE(tables->has[accurate], shape) = 1;
        tables->counts[accurate][shape.symmetry]++;
    }
    /* Steepness is by energy, so that it does not pulse. In shallows the depth sets the scale. */
    const double lowest = lesser(surface->stiffness[ODD_X][0], surface->stiffness[ODD_Y][0]);
    const double weight = stiffness / lowest * square(greater(lowest, 1 / model->fill));
    OF_SHAPE(tables->steep_by_height, shape) = (float)weight;
    OF_SHAPE(tables->steep_by_flow, shape) = (float)(weight * stiffness / GRAVITY);
}

static void find_rest(struct slosh_model *model, const struct surface *surface, int axis)
{
    struct slosh_tables *tables = model->tables;
    model->rest[axis] = surface->half[axis];
    memcpy(tables->rest[axis], surface->wall_at[axis], sizeof tables->rest[axis]);
    for (int s = 0; s < SHAPES_EACH; s++) {
        const float push = tables->push[ODD_X + axis][PUSH_FORCE][s];
        model->rest[axis] += s < SLOSH_MODES ? push : 0;
        for (int place = 0; place < QUARTER_PLACES; place++)
            tables->rest[axis][place] += push * surface->wall[ODD_X + axis][s][place];
    }
}

VECTORISED static void fill_tables(struct slosh_model *model, struct surface *surface)
{
    struct turning turnings[TURNS];
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++)
            list_shape(model, surface, (struct shape_id){symmetry, s});
    for (int turn = 0; turn < TURNS; turn++)
        find_turning(surface, turn, &turnings[turn]);
    for (int turn = 0; turn < TURNS; turn++)
        project_turn(model->tables, surface, turnings, turn, (float)model->flare);
    for (int a = 0; a < SOURCES; a++)
        for (int b = 0; b < SOURCES; b++)
            project_own(model->tables, surface, a, b, (float)model->flare);
    memcpy(model->tables->wall, surface->wall, sizeof surface->wall);
    for (int axis = 0; axis < 2; axis++)
        find_rest(model, surface, axis);
}

/* Mikishev and Dorozhkin's fit for a smooth cylinder, here of the same area and volume. */
static double damping_ratio(const struct vessel *vessel, double fill)
{
    double area = vessel_is_box(vessel) ? vessel->length * vessel->width
                                        : M_PI * square(vessel_radius(vessel, fill));
    double radius = sqrt(area / M_PI), depth = vessel_volume(vessel, fill) / (area * radius);
    double k = 1.8412 * depth;
    double reynolds = sqrt(GRAVITY * pow(radius, 3)) * vessel->density / vessel->viscosity;
    return 0.79 / sqrt(reynolds) * (1 + 0.318 / sinh(k) * (1 + (1 - depth) / cosh(k)));
}

struct slosh_model slosh_model_of(const struct vessel *vessel, double fill)
{
    const double radius = vessel_radius(vessel, fill);
    const double span = lesser(FLARE_SPAN, vessel->height - fill);
    struct surface surface = {0};
    (vessel_is_box(vessel) ? box_surface : round_surface)(&surface, vessel, fill);
    struct slosh_model model = {
        .fill = fill,
        .freeboard = vessel->height - fill,
        .radius = radius,
        /* A higher wave may break, or lay the bottom bare. */
        .range = lesser(lesser(surface.half[0], surface.half[1]), fill),
        .damping = damping_ratio(vessel, fill),
        .flare = (vessel_radius(vessel, fill + span) / radius - 1) / span,
        .box = vessel_is_box(vessel),
        .tables = allocated(aligned_alloc(_Alignof(struct slosh_tables), sizeof *model.tables))};
    *model.tables = (struct slosh_tables){.users = 1};
    fill_tables(&model, &surface);
    return model;
}
