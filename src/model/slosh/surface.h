/* The still surface at quadrature points, and Galerkin projection on its shapes. For model/ only.
 */
#pragma once

#include "model/slosh/tables.h"

enum { SURFACE_POINTS = 144 };

/* A function on the surface, with its gradient. */
struct field {
    float value[SURFACE_POINTS], dx[SURFACE_POINTS], dy[SURFACE_POINTS];
};

/* One quarter of it: the symmetries give the rest. */
struct surface {
    const struct modal_basis *basis;
    int count; /* of points, a multiple of 8 */
    float at[2][SURFACE_POINTS], area[SURFACE_POINTS];
    struct field shapes[SYMMETRIES][SHAPES_EACH];
    struct field stirred[TURNS]; /* the potential of a unit turn under a rigid lid, m^2 */
    float per_norm[SYMMETRIES][SHAPES_EACH]; /* 1 / the integral of its square; 0 for no shape */
    float wall_at[2][QUARTER_PLACES];
    float wall[SYMMETRIES][SHAPES_EACH][QUARTER_PLACES];
};

void round_solve(struct modal_basis *basis, const struct vessel *vessel, double fill);
void round_sample(const struct modal_basis *basis, struct surface *surface);

void box_solve(struct modal_basis *basis, const struct vessel *vessel, double fill);
void box_sample(const struct modal_basis *basis, struct surface *surface);

void surface_sample(const struct modal_basis *basis, struct surface *surface);

/* The rate of a shape's flow for a unit of each of its symmetry's inputs. */
void surface_push(const struct surface *surface, struct shape_id shape, float push[PUSHES]);

/* `to` has the symmetry of `from` times that of the turn. The fast model takes no `flare`. */
struct slosh_coupling surface_coupling(const struct surface *surface, enum turn turn,
                                       struct shape_id to, struct shape_id from, float flare);
