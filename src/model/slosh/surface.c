/*
 * With e the surface's height, p its potential, f the specific force, F the potential that turning
 * stirs, V the velocity that turning gives a point of the surface, and U = grad F - V sideways:
 *
 *     e' = k p - div(e U)
 *     p' = -f_z e - f.x - F' - (|U|^2 - |V|^2) / 2 - V_z' e - U.grad p
 */
#include "model/slosh/surface.h"

#include "model/slosh/equations.h"

static float surface_inner(const struct surface *surface, const float *a, const float *b)
{
    lanes sum = {0};
    for (int i = 0; i < surface->count; i += LANE_COUNT)
        sum += LANES_AT(surface->area + i) * LANES_AT(a + i) * LANES_AT(b + i);
    return lanes_total(&sum);
}

static const struct field *field_of(const struct surface *surface, struct shape_id shape)
{
    return &surface->shapes[shape.symmetry][shape.index];
}

void surface_sample(const struct modal_basis *basis, struct surface *surface)
{
    if (basis->box)
        box_sample(basis, surface);
    else
        round_sample(basis, surface);
    surface->basis = basis;
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++) {
            const float *value = surface->shapes[symmetry][s].value;
            float norm = surface_inner(surface, value, value);
            surface->per_norm[symmetry][s] = norm > 0 ? 1 / norm : 0;
        }
}

/* V and U for a unit turn, at the points from `i` on. */
struct turning {
    lanes rigid[3], relative[2];
};

INLINED struct turning turning_at(const struct surface *surface, enum turn turn, int i)
{
    struct turning at = {0};
    if (turn == SPIN) {
        at.rigid[0] = -LANES_AT(surface->at[1] + i);
        at.rigid[1] = LANES_AT(surface->at[0] + i);
    } else
        at.rigid[2] = -LANES_AT(surface->at[turn] + i);
    at.relative[0] = LANES_AT(surface->stirred[turn].dx + i) - at.rigid[0];
    at.relative[1] = LANES_AT(surface->stirred[turn].dy + i) - at.rigid[1];
    return at;
}

/* The integral of a shape times the term of (|U|^2 - |V|^2) / 2 that has these two turns. */
static float head(const struct surface *surface, const float *shape, enum turn a, enum turn b)
{
    lanes sum = {0};
    for (int i = 0; i < surface->count; i += LANE_COUNT) {
        struct turning one = turning_at(surface, a, i), other = turning_at(surface, b, i);
        lanes product = one.relative[0] * other.relative[0] + one.relative[1] * other.relative[1];
        for (int axis = 0; axis < 3; axis++)
            product -= one.rigid[axis] * other.rigid[axis];
        sum += LANES_AT(surface->area + i) * LANES_AT(shape + i) * product;
    }
    return lanes_total(&sum) * (a == b ? 0.5F : 1);
}

void surface_push(const struct surface *surface, struct shape_id shape, float push[PUSHES])
{
    const float *value = field_of(surface, shape)->value;
    if (shape.symmetry == EVEN)
        for (int turn = 0; turn < TURNS; turn++)
            push[turn] = head(surface, value, turn, turn);
    else {
        int turn = (int)shape.symmetry - 1;
        push[PUSH_FORCE] = turn == SPIN ? 0 : surface_inner(surface, value, surface->at[turn]);
        push[PUSH_TURN] = surface_inner(surface, value, surface->stirred[turn].value);
        push[PUSH_OTHER_TURNS] = head(surface, value, (turn + 1) % TURNS, (turn + 2) % TURNS);
    }
    float per_norm = OF_SHAPE(surface->per_norm, shape);
    for (int input = 0; input < PUSHES; input++)
        push[input] *= -per_norm;
}

WIDE_VECTORS struct slosh_coupling surface_coupling(const struct surface *surface, enum turn turn,
                                                    struct shape_id to, struct shape_id from,
                                                    float flare)
{
    const struct field *a = field_of(surface, to), *b = field_of(surface, from);
    lanes height = {0}, flow = {0}, lever = {0};
    for (int i = 0; i < surface->count; i += LANE_COUNT) {
        struct turning at = turning_at(surface, turn, i);
        lanes weighed_a = LANES_AT(surface->area + i) * LANES_AT(a->value + i);
        lanes weighed_b = LANES_AT(surface->area + i) * LANES_AT(b->value + i);
        height += weighed_b *
                  (at.relative[0] * LANES_AT(a->dx + i) + at.relative[1] * LANES_AT(a->dy + i));
        flow -= weighed_a *
                (at.relative[0] * LANES_AT(b->dx + i) + at.relative[1] * LANES_AT(b->dy + i));
        lanes outward = LANES_AT(surface->at[0] + i) * at.relative[0] +
                        LANES_AT(surface->at[1] + i) * at.relative[1];
        lever -= weighed_a * (at.rigid[2] + flare * outward) * LANES_AT(b->value + i);
    }
    float per_norm = OF_SHAPE(surface->per_norm, to);
    return (struct slosh_coupling){per_norm * lanes_total(&height), per_norm * lanes_total(&flow),
                                   per_norm * lanes_total(&lever)};
}
