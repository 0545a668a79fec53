/* A vessel's shapes, at the quadrature points of its still surface. For model/slosh only. */
#pragma once

#include "model/slosh/equations.h"

enum { SURFACE_POINTS = 144 };

/* A function on the surface, with its gradient. */
struct field {
    float value[SURFACE_POINTS], dx[SURFACE_POINTS], dy[SURFACE_POINTS];
};

/* One quarter of it: the symmetries give the rest. */
struct surface {
    double half[2]; /* along x and y, m */
    double stiffness[SYMMETRIES][SHAPES_EACH];
    int count; /* of points, a multiple of 8 */
    float at[2][SURFACE_POINTS], area[SURFACE_POINTS];
    struct field shapes[SYMMETRIES][SHAPES_EACH];
    struct field stirred[TURNS]; /* the potential of a unit turn under a rigid lid, m^2 */
    float per_norm[SYMMETRIES][SHAPES_EACH]; /* 1 / the integral of its square; 0 for no shape */
    float wall_at[2][QUARTER_PLACES];
    float wall[SYMMETRIES][SHAPES_EACH][QUARTER_PLACES];
};

/* Each fills in a zeroed surface, but for `per_norm`. */
void round_surface(struct surface *surface, const struct vessel *vessel, double fill);
void box_surface(struct surface *surface, const struct vessel *vessel, double fill);
