/* The modes of a box, in closed form: products of cosines, each 1 in the corner at +x and +y. */
#include "math/quadrature.h"
#include "model/slosh/surface.h"

enum {
    SIDE = 12,         /* quadrature points along each axis */
    SERIES_TERMS = 12, /* in the flows that turning stirs */
};

_Static_assert(SIDE *SIDE <= SURFACE_POINTS, "the points fit");

/* How many half waves each shape has along x and along y. */
static const int half_waves[SYMMETRIES][SHAPES_EACH][2] = {
    [EVEN] = {{2, 0}, {0, 2}, {2, 2}, {4, 0}, {0, 4}, {6, 0}, {0, 6}, {4, 2}},
    [ODD_X] = {{1, 0}, {3, 0}, {5, 0}, {7, 0}, {9, 0}, {1, 2}, {3, 2}, {1, 4}},
    [ODD_Y] = {{0, 1}, {0, 3}, {0, 5}, {0, 7}, {0, 9}, {2, 1}, {2, 3}, {4, 1}},
    [ODD_BOTH] = {{1, 1}, {3, 1}, {1, 3}, {3, 3}, {5, 1}, {1, 5}, {7, 1}, {1, 7}},
};

static double wave_number(const struct surface *surface, int axis, int count)
{
    return count * M_PI / (2 * surface->half[axis]);
}

/* A function of x or of y alone, at that axis's quadrature points. */
struct factor {
    double value[SIDE], slope[SIDE];
};

static struct factor cosine(const struct surface *surface, const double *nodes, int axis, int count)
{
    struct factor factor;
    double number = wave_number(surface, axis, count);
    for (int i = 0; i < SIDE; i++) {
        sincos(count * M_PI / 2 * (1 - nodes[i]), &factor.slope[i], &factor.value[i]);
        factor.slope[i] *= number;
    }
    return factor;
}

static void add_product(struct field *field, double weight, struct factor x, struct factor y)
{
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++) {
            field->value[i * SIDE + j] += (float)(weight * x.value[i] * y.value[j]);
            field->dx[i * SIDE + j] += (float)(weight * x.slope[i] * y.value[j]);
            field->dy[i * SIDE + j] += (float)(weight * x.value[i] * y.slope[j]);
        }
}

/* The potential of spinning is Saint-Venant's warping function: -x y, and a series. */
static void sample_stirred(struct surface *surface, const double *nodes, double fill)
{
    const struct factor flat = cosine(surface, nodes, 0, 0);
    struct factor straight[2], rising;
    for (int axis = 0; axis < 2; axis++)
        for (int i = 0; i < SIDE; i++) {
            straight[axis].value[i] = nodes[i] * surface->half[axis];
            straight[axis].slope[i] = 1;
        }
    add_product(&surface->stirred[SPIN], -1, straight[0], straight[1]);
    for (int count = 1; count < 2 * SERIES_TERMS; count += 2)
        for (int axis = 0; axis < 2; axis++) {
            const struct factor wave = cosine(surface, nodes, axis, count);
            double number = wave_number(surface, axis, count);
            double share = 8 * surface->half[axis] / square(count * M_PI); /* of a unit slope, m */
            add_product(&surface->stirred[axis], -share * 2 / number * tanh(number * fill / 2),
                        axis ? flat : wave, axis ? wave : flat);
            if (axis == 1)
                continue;
            /* sinh(n y) / cosh(n b), in a form that stays finite */
            for (int i = 0; i < SIDE; i++) {
                double b = number * surface->half[1], scale = 1 / (1 + exp(-2 * b));
                double up = scale * exp(b * (nodes[i] - 1)),
                       down = scale * exp(-b * (nodes[i] + 1));
                rising.value[i] = up - down;
                rising.slope[i] = number * (up + down);
            }
            add_product(&surface->stirred[SPIN], 2 * share / number, wave, rising);
        }
}

/* Up the wall at +x to the corner, and on along the wall at +y. */
static void sample_wall(struct surface *surface)
{
    const int corner = QUARTER_PLACES / 2;
    for (int place = 0; place < QUARTER_PLACES; place++) {
        double x = lesser(1, (QUARTER_PLACES - 1.0 - place) / (QUARTER_PLACES - 1 - corner));
        double y = lesser(1, (double)place / corner);
        surface->wall_at[0][place] = (float)(x * surface->half[0]);
        surface->wall_at[1][place] = (float)(y * surface->half[1]);
        for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
            for (int s = 0; s < SHAPES_EACH; s++) {
                const int *count = half_waves[symmetry][s];
                surface->wall[symmetry][s][place] = (float)(cos(count[0] * M_PI / 2 * (1 - x)) *
                                                            cos(count[1] * M_PI / 2 * (1 - y)));
            }
    }
}

void box_surface(struct surface *surface, const struct vessel *vessel, double fill)
{
    double nodes[SIDE], weights[SIDE];
    gauss_legendre(SIDE, nodes, weights);
    surface->count = SIDE * SIDE;
    surface->half[0] = vessel->length / 2;
    surface->half[1] = vessel->width / 2;
    for (int i = 0; i < SIDE * SIDE; i++) {
        surface->at[0][i] = (float)(nodes[i / SIDE] * surface->half[0]);
        surface->at[1][i] = (float)(nodes[i % SIDE] * surface->half[1]);
        surface->area[i] = (float)(weights[i / SIDE] * weights[i % SIDE]);
    }
    for (int symmetry = 0; symmetry < SYMMETRIES; symmetry++)
        for (int s = 0; s < SHAPES_EACH; s++) {
            const int *count = half_waves[symmetry][s];
            double number =
                hypot(wave_number(surface, 0, count[0]), wave_number(surface, 1, count[1]));
            surface->stiffness[symmetry][s] = number * tanh(number * fill);
            add_product(&surface->shapes[symmetry][s], 1, cosine(surface, nodes, 0, count[0]),
                        cosine(surface, nodes, 1, count[1]));
        }
    sample_stirred(surface, nodes, fill);
    sample_wall(surface);
}
