/*
 * The modes of a round vessel, by the Ritz method for Laplace's equation on its half section:
 * Zernike polynomials across the radius, stretched to the wall, times quadratic elements in depth.
 * Eliminating layer by layer from the bottom leaves a small eigenproblem on the surface.
 */
#include <lapacke.h>
#include <string.h>

#include "math/quadrature.h"
#include "model/slosh/equations.h"

enum {
    TERMS = ROUND_TERMS,
    LAYER = 3 * TERMS, /* unknowns at a layer's bottom, middle and top */
    ORDERS = 4,
    RINGS = 18, /* of quadrature; enough for the product of three of the finest shapes */
    SPOKES = 4, /* in a quarter; exact up to order 15 */
};

/* Layers thicken with depth, as the fine shapes fade. These hold each frequency to 0.02 %. */
#define TOP_LAYER 0.05 /* of the radius */
#define LAYER_GROWTH 0.5

/* Each shape goes as cos or sin of order x phi, and is the nth of that order. */
static const struct kind {
    int order, n;
} kinds[SYMMETRIES][SHAPES_EACH] = {
    [EVEN] = {{0, 1}, {2, 0}, {0, 2}, {2, 1}, {0, 3}, {2, 2}, {0, 4}, {2, 3}},
    [ODD_X] = {{1, 0}, {1, 1}, {1, 2}, {1, 3}, {1, 4}, {3, 0}, {3, 1}, {3, 2}},
    [ODD_Y] = {{1, 0}, {1, 1}, {1, 2}, {1, 3}, {1, 4}, {3, 0}, {3, 1}, {3, 2}},
    [ODD_BOTH] = {{2, 0}, {2, 1}, {2, 2}, {2, 3}}, /* the rest, {0, 0}, is no shape */
};

/* Radial Zernike polynomials of one order at `r` in 0..1, orthonormal under the weight r. */
static void zernike(int order, double r, double value[TERMS], double slope[TERMS])
{
    /* They are r^order times the Jacobi polynomials P(0, order) of x. */
    const double x = 2 * r * r - 1, m = order, power = pow(r, m);
    double now = 1, before = 0, now_slope = 0, before_slope = 0;
    for (int i = 0; i < TERMS; i++) {
        double scale = power * sqrt(2 * (2 * i + m + 1));
        value[i] = scale * now;
        slope[i] = scale * (m / r * now + 4 * r * now_slope);
        double s = 2 * i + m, per = (s + 2) / (2 * (i + 1) * (i + m + 1));
        double a = (s + 1) * per, b = s > 0 ? a * m * m / (s * (s + 2)) : 0;
        double c = s > 0 ? 2 * i * (i + m) * per / s : 0;
        double next = (a * x - b) * now - c * before;
        double next_slope = (a * x - b) * now_slope + a * now - c * before_slope;
        before = now, before_slope = now_slope, now = next, now_slope = next_slope;
    }
}

/* Integrals across the radius, of polynomials P and Q under the weight r. */
struct radial_integrals {
    double gradient[TERMS][TERMS]; /* P' Q' + (order / r)^2 P Q */
    double shear[TERMS][TERMS];    /* P r Q' */
    double stretch[TERMS][TERMS];  /* r P' r Q' */
    double moment[TERMS];          /* r P */
    double at_wall[TERMS];         /* P(1) itself */
};

static void integrate_across(struct radial_integrals *sums, int order, const double *radii,
                             const double *weights, int count)
{
    double value[TERMS], slope[TERMS];
    *sums = (struct radial_integrals){0};
    zernike(order, 1, sums->at_wall, slope);
    for (int node = 0; node < count; node++) {
        double r = radii[node], weight = r * weights[node], around = square(order / r);
        zernike(order, r, value, slope);
        for (int i = 0; i < TERMS; i++) {
            sums->moment[i] += weight * r * value[i];
            for (int j = 0; j < TERMS; j++) {
                sums->gradient[i][j] +=
                    weight * slope[i] * slope[j] + weight * around * value[i] * value[j];
                sums->shear[i][j] += weight * r * value[i] * slope[j];
                sums->stretch[i][j] += weight * r * r * slope[i] * slope[j];
            }
        }
    }
}

/* The upper triangle of a stiffness matrix; in the last column, the load of a unit tilt. */
struct layer_system {
    double row[LAYER][LAYER + 1];
};

/* A slice of the liquid with a straight wall. Heights are from the surface, so negative; m. */
struct layer {
    double bottom, thickness, radius, slope;
};

static void add_layer(struct layer_system *system, const struct radial_integrals *across,
                      struct layer layer)
{
    static const double nodes[] = {0.1127016653792583, 0.5, 0.8872983346207417};
    double plain[3][3] = {0}, steep[3][3] = {0}, mixed[3][3] = {0};
    for (int g = 0; g < 3; g++) {
        double u = nodes[g], h = layer.thickness, weight = h * (g == 1 ? 8 : 5) / 18;
        double radius = layer.radius + layer.slope * u * h, z = layer.bottom + u * h;
        const double value[] = {(1 - u) * (1 - 2 * u), 4 * u * (1 - u), u * (2 * u - 1)};
        const double rise[] = {(4 * u - 3) / h, (4 - 8 * u) / h, (4 * u - 1) / h};
        for (int a = 0; a < 3; a++) {
            for (int b = 0; b < 3; b++) {
                plain[a][b] += weight * value[a] * value[b];
                steep[a][b] += weight * square(radius) * rise[a] * rise[b];
                mixed[a][b] += weight * radius * layer.slope * rise[a] * value[b];
            }
            for (int i = 0; i < TERMS; i++) {
                double wall = across->at_wall[i], moment = across->moment[i];
                system->row[a * TERMS + i][LAYER] +=
                    weight * radius *
                    (value[a] * (z * wall + radius * layer.slope * (wall - 3 * moment)) -
                     square(radius) * rise[a] * moment);
            }
        }
    }
    for (int a = 0; a < 3; a++)
        for (int b = a; b < 3; b++)
            for (int i = 0; i < TERMS; i++) {
                double *row = &system->row[a * TERMS + i][b * TERMS];
                for (int j = 0; j < TERMS; j++)
                    row[j] += plain[a][b] * (across->gradient[i][j] +
                                             square(layer.slope) * across->stretch[i][j]) -
                              mixed[a][b] * across->shear[i][j] - mixed[b][a] * across->shear[j][i];
                row[i] += steep[a][b];
            }
}

/* Static condensation: leaves the top's system, as the bottom's of the next layer. */
WIDE_VECTORS static void condense(struct layer_system *system)
{
    const int top = 2 * TERMS;
    for (int pivot = 0; pivot < top; pivot++) {
        const double *restrict from = system->row[pivot];
        const double per_pivot = 1 / from[pivot];
        for (int i = pivot + 1; i < LAYER; i++) {
            double *restrict row = system->row[i], factor = from[i] * per_pivot;
            for (int j = i; j <= LAYER; j++)
                row[j] -= factor * from[j];
        }
    }
    for (int i = 0; i < TERMS; i++) {
        memset(system->row[i], 0, sizeof system->row[i]);
        memcpy(system->row[i], &system->row[top + i][top], TERMS * sizeof(double));
        system->row[i][LAYER] = system->row[top + i][LAYER];
    }
    memset(system->row[TERMS], 0, top * sizeof system->row[0]);
}

/* Each straight piece of the wall is cut into layers that thin towards the surface. */
static void condense_liquid(struct layer_system *system, const struct radial_integrals *across,
                            const struct vessel *vessel, double fill)
{
    const double above = TOP_LAYER / LAYER_GROWTH * vessel_radius(vessel, fill);
    for (const struct wall_point *low = vessel->wall; low->height < fill * (1 - 1e-6); low++) {
        double slope = (low[1].radius - low->radius) / (low[1].height - low->height);
        double far = fill + above - low->height, near = fill + above - lesser(low[1].height, fill);
        int count = (int)ceil(log(far / near) / log(1 + LAYER_GROWTH));
        for (double ratio = pow(near / far, 1.0 / count); count > 0; count--) {
            double bottom = above - far,
                   radius = low->radius + slope * (fill + bottom - low->height);
            add_layer(system, across, (struct layer){bottom, far * (1 - ratio), radius, slope});
            condense(system);
            far *= ratio;
        }
    }
}

static double dot(const double *a, const double *b)
{
    double sum = 0;
    for (int i = 0; i < TERMS; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The first TERMS rows of `modes` are the eigenvectors, with the load still in the last column. */
static void keep_modes(struct modal_basis *basis, int order, const struct layer_system *modes,
                       const double *eigenvalues, const double *at_wall)
{
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++) {
            struct kind kind = kinds[symmetry][s];
            if (kind.order != order || kind.order + kind.n == 0)
                continue;
            const double *mode = modes->row[kind.n], per_wall = 1 / dot(mode, at_wall);
            basis->stiffness[symmetry][s] = eigenvalues[kind.n] / square(basis->half[0]);
            for (int i = 0; i < TERMS; i++)
                basis->radial[symmetry][s][i] = (float)(mode[i] * per_wall);
        }
    if (order != 1)
        return;
    double load[TERMS];
    for (int i = 0; i < TERMS; i++)
        load[i] = modes->row[i][LAYER];
    for (int n = 0; n < TERMS; n++) {
        double weight = dot(modes->row[n], load) / eigenvalues[n];
        for (int i = 0; i < TERMS; i++)
            basis->tilt_potential[i] += (float)(weight * modes->row[n][i]);
    }
}

void round_solve(struct modal_basis *basis, const struct vessel *vessel, double fill)
{
    enum { NODES = 2 * TERMS + ORDERS - 1 }; /* exact for two of the polynomials */
    const double radius = vessel_radius(vessel, fill);
    *basis = (struct modal_basis){.half = {radius, radius}, .fill = fill};
    double radii[NODES], weights[NODES], eigenvalues[TERMS], work[3 * TERMS];
    gauss_legendre(NODES, radii, weights);
    for (int order = 0; order < ORDERS; order++) {
        struct radial_integrals across;
        struct layer_system system = {0};
        integrate_across(&across, order, radii, weights, NODES);
        condense_liquid(&system, &across, vessel, fill);
        LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'V', 'L', TERMS, system.row[0], LAYER + 1, eigenvalues,
                           work, COUNT_OF(work));
        keep_modes(basis, order, &system, eigenvalues, across.at_wall);
    }
}

/* The quadrature points, with the polynomials of each order on each ring. */
struct polar_grid {
    double radius, ring[RINGS];
    double value[ORDERS][RINGS][TERMS], slope[ORDERS][RINGS][TERMS];
};

static double spoke_angle(int spoke)
{
    return (spoke + 0.5) * M_PI / (2 * SPOKES);
}

/* A radial function times cos(order x phi - lag). */
static void sample_field(struct field *field, const struct polar_grid *grid, const float *radial,
                         int order, double lag)
{
    double terms[TERMS], value[RINGS], outward[RINGS], around[RINGS];
    for (int i = 0; i < TERMS; i++)
        terms[i] = radial[i];
    for (int ring = 0; ring < RINGS; ring++) {
        value[ring] = dot(terms, grid->value[order][ring]);
        outward[ring] = dot(terms, grid->slope[order][ring]) / grid->radius;
        around[ring] = -order * value[ring] / (grid->ring[ring] * grid->radius);
    }
    for (int spoke = 0, i = 0; spoke < SPOKES; spoke++) {
        double phi = spoke_angle(spoke), x = cos(phi), y = sin(phi);
        double c = cos(order * phi - lag), s = sin(order * phi - lag);
        for (int ring = 0; ring < RINGS; ring++, i++) {
            field->value[i] = (float)(value[ring] * c);
            field->dx[i] = (float)(outward[ring] * c * x - around[ring] * s * y);
            field->dy[i] = (float)(outward[ring] * c * y + around[ring] * s * x);
        }
    }
}

static void sample_wall(const struct modal_basis *basis, struct surface *surface)
{
    for (int place = 0; place < QUARTER_PLACES; place++) {
        double phi = place * M_PI / (2 * (QUARTER_PLACES - 1)), turned[ORDERS][2];
        for (int order = 0; order < ORDERS; order++)
            sincos(order * phi, &turned[order][1], &turned[order][0]);
        for (int axis = 0; axis < 2; axis++)
            surface->wall_at[axis][place] = (float)(basis->half[axis] * turned[1][axis]);
        for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
            for (int s = 0; s < SHAPES_EACH; s++)
                surface->wall[symmetry][s][place] =
                    (float)turned[kinds[symmetry][s].order][symmetry >= ODD_Y];
    }
}

void round_sample(const struct modal_basis *basis, struct surface *surface)
{
    struct polar_grid grid = {.radius = basis->half[0]};
    double weights[RINGS];
    gauss_legendre(RINGS, grid.ring, weights);
    surface->count = RINGS * SPOKES;
    for (int ring = 0; ring < RINGS; ring++) {
        double r = grid.ring[ring];
        for (int order = 0; order < ORDERS; order++)
            zernike(order, r, grid.value[order][ring], grid.slope[order][ring]);
        for (int spoke = 0, i = ring; spoke < SPOKES; spoke++, i += RINGS) {
            surface->at[0][i] = (float)(grid.radius * r * cos(spoke_angle(spoke)));
            surface->at[1][i] = (float)(grid.radius * r * sin(spoke_angle(spoke)));
            surface->area[i] = (float)(r * weights[ring]);
        }
    }
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++)
            sample_field(&surface->shapes[symmetry][s], &grid, basis->radial[symmetry][s],
                         kinds[symmetry][s].order, symmetry >= ODD_Y ? M_PI / 2 : 0);
    sample_field(&surface->stirred[TILT_X], &grid, basis->tilt_potential, 1, 0);
    sample_field(&surface->stirred[TILT_Y], &grid, basis->tilt_potential, 1, M_PI / 2);
    surface->stirred[SPIN] = (struct field){0}; /* the liquid does not turn with a round wall */
    sample_wall(basis, surface);
}
