/*
 * The modes of a round vessel, by the Ritz method for Laplace's equation on its half section:
 * Zernike polynomials across the radius, stretched to the wall, times quadratic elements in depth.
 * Eliminating layer by layer from the bottom leaves a small eigenproblem on the surface.
 */
#include <lapacke.h>
#include <string.h>

#include "math/quadrature.h"
#include "model/slosh/surface.h"

enum {
    TERMS = 12,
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
VECTORISED static void condense(struct layer_system *system)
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

/* The radii of the quadrature points, with the polynomials of one order on each. */
struct rings {
    int order;
    double at[RINGS], value[RINGS][TERMS], slope[RINGS][TERMS];
};

static double spoke_angle(int spoke)
{
    return (spoke + 0.5) * M_PI / (2 * SPOKES);
}

/* Adds `weight` times a radial function, given by its terms, times cos(order x phi - lag). */
static void add_field(struct field *field, const struct rings *rings, double radius,
                      const double *terms, double weight, double lag)
{
    double value[RINGS], outward[RINGS], around[RINGS];
    for (int ring = 0; ring < RINGS; ring++) {
        value[ring] = weight * dot(terms, rings->value[ring]);
        outward[ring] = weight * dot(terms, rings->slope[ring]) / radius;
        around[ring] = -rings->order * value[ring] / (rings->at[ring] * radius);
    }
    for (int spoke = 0, i = 0; spoke < SPOKES; spoke++) {
        double phi = spoke_angle(spoke), x = cos(phi), y = sin(phi);
        double c = cos(rings->order * phi - lag), s = sin(rings->order * phi - lag);
        for (int ring = 0; ring < RINGS; ring++, i++) {
            field->value[i] += (float)(value[ring] * c);
            field->dx[i] += (float)(outward[ring] * c * x - around[ring] * s * y);
            field->dy[i] += (float)(outward[ring] * c * y + around[ring] * s * x);
        }
    }
}

static void sample_wall(float wall[QUARTER_PLACES], double size, int order, double lag)
{
    for (int place = 0; place < QUARTER_PLACES; place++)
        wall[place] = (float)(size * cos(order * place * M_PI / (2 * (QUARTER_PLACES - 1)) - lag));
}

/* The shapes of the rings' order. A tilt stirs the liquid, but a round wall's spin does not. */
static void add_modes(struct surface *surface, const struct rings *rings,
                      const struct radial_integrals *across, struct layer_system *system)
{
    const double radius = surface->half[0];
    double eigenvalues[TERMS], work[3 * TERMS], load[TERMS];
    for (int i = 0; i < TERMS; i++)
        load[i] = system->row[i][LAYER];
    LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'V', 'L', TERMS, system->row[0], LAYER + 1, eigenvalues,
                       work, COUNT_OF(work));
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++) {
            const struct kind kind = kinds[symmetry][s];
            if (kind.order != rings->order || kind.order + kind.n == 0)
                continue;
            const double *mode = system->row[kind.n], lag = symmetry >= ODD_Y ? M_PI / 2 : 0;
            surface->stiffness[symmetry][s] = eigenvalues[kind.n] / square(radius);
            add_field(&surface->shapes[symmetry][s], rings, radius, mode,
                      1 / dot(mode, across->at_wall), lag);
            sample_wall(surface->wall[symmetry][s], 1, kind.order, lag);
        }
    for (int n = 0; rings->order == 1 && n < TERMS; n++)
        for (int axis = 0; axis < 2; axis++)
            add_field(&surface->stirred[axis], rings, radius, system->row[n],
                      dot(system->row[n], load) / eigenvalues[n], axis * M_PI / 2);
}

void round_surface(struct surface *surface, const struct vessel *vessel, double fill)
{
    enum { NODES = 2 * TERMS + ORDERS - 1 }; /* exact for two of the polynomials */
    const double radius = vessel_radius(vessel, fill);
    double radii[NODES], weights[NODES], areas[RINGS];
    struct rings rings;
    gauss_legendre(NODES, radii, weights);
    gauss_legendre(RINGS, rings.at, areas);
    surface->count = RINGS * SPOKES;
    for (int i = 0; i < surface->count; i++)
        surface->area[i] = (float)(rings.at[i % RINGS] * areas[i % RINGS]);
    for (int axis = 0; axis < 2; axis++) {
        surface->half[axis] = radius;
        sample_wall(surface->wall_at[axis], radius, 1, axis * M_PI / 2);
        for (int i = 0; i < surface->count; i++)
            surface->at[axis][i] = (float)(radius * rings.at[i % RINGS] *
                                           cos(spoke_angle(i / RINGS) - axis * M_PI / 2));
    }
    for (rings.order = 0; rings.order < ORDERS; rings.order++) {
        struct radial_integrals across;
        struct layer_system system = {0};
        integrate_across(&across, rings.order, radii, weights, NODES);
        condense_liquid(&system, &across, vessel, fill);
        for (int ring = 0; ring < RINGS; ring++)
            zernike(rings.order, rings.at[ring], rings.value[ring], rings.slope[ring]);
        add_modes(surface, &rings, &across, &system);
    }
}
