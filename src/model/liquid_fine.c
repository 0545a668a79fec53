/*
 * The wave's own terms are -div(e grad p) - k(e k p) in e', and ((k p)^2 - |grad p|^2) / 2 in p'.
 * The products are formed at points of the surface, and projected back on the shapes.
 */
#include "model/liquid_fine.h"

#include <cblas.h>
#include <stdlib.h>

#include "base/error.h"
#include "math/quadrature.h"
#include "model/liquid_equations.h"

enum {
    PARTS = 2 * FINE_SHAPES, /* x and y of each shape */
    RINGS = 20,
    SPOKES = 3 * (SHAPE_ORDERS - 1) + 1, /* exact for a product of three shapes */
    POINTS = RINGS * SPOKES,
    WALL_POINTS = 96,
};

/* A shape, and its gradient along and across the radius. */
enum field { VALUE, OUTWARD, AROUND, FIELDS };

struct fine_liquid {
    struct liquid_model model;
    double radius, dt;
    double stiffness[FINE_SHAPES], stir[FINE_SHAPES];
    struct liquid_trade trades[FINE_SHAPES * FINE_SHAPES];
    double keep[FINE_SHAPES], flow_to_height[FINE_SHAPES], height_to_flow[FINE_SHAPES];
    double fields[FIELDS][PARTS][POINTS];
    double area[POINTS];                 /* each point's share of the surface */
    double per_norm[FINE_SHAPES];        /* 1 over the mean of its square */
    duo wall[SHAPE_ORDERS][WALL_POINTS]; /* cos and sin of order x phi */
    struct pair height[FINE_SHAPES], flow[FINE_SHAPES];
};

static void sample_shape(struct fine_liquid *liquid, int n, const double radii[RINGS])
{
    struct shape_kind kind = shape_kind_of(FINE_SET, n);
    double norm = 0;
    for (int ring = 0; ring < RINGS; ring++) {
        double value, slope;
        shape_along_radius(kind, radii[ring], &value, &slope);
        for (int spoke = 0, i = ring * SPOKES; spoke < SPOKES; spoke++, i++) {
            double angle = kind.order * spoke * 2 * M_PI / SPOKES;
            const double turns[] = {-sin(angle), cos(angle), sin(angle)};
            for (int xy = 0; xy < 2; xy++) {
                liquid->fields[VALUE][2 * n + xy][i] = value * turns[1 + xy];
                liquid->fields[OUTWARD][2 * n + xy][i] = slope / liquid->radius * turns[1 + xy];
                liquid->fields[AROUND][2 * n + xy][i] =
                    kind.order * value / (radii[ring] * liquid->radius) * turns[xy];
            }
            norm += liquid->area[i] * square(value * turns[1]);
        }
    }
    liquid->per_norm[n] = 1 / norm;
}

struct fine_liquid *fine_liquid_create(const struct cup *cup, double dt, const struct liquid *start)
{
    struct fine_liquid *liquid = allocated(calloc(1, sizeof *liquid));
    liquid->radius = cup->radius;
    liquid->dt = dt;
    liquid_model_init(&liquid->model, cup);
    liquid_project(FINE_SET, cup, liquid->stiffness, liquid->stir, liquid->trades);
    double radii[RINGS], weights[RINGS];
    gauss_legendre(RINGS, radii, weights);
    for (int ring = 0; ring < RINGS; ring++)
        for (int spoke = 0; spoke < SPOKES; spoke++)
            liquid->area[ring * SPOKES + spoke] = 2 * weights[ring] * radii[ring] / SPOKES;
    for (int n = 0; n < FINE_SHAPES; n++) {
        sample_shape(liquid, n, radii);
        free_motion(sqrt(GRAVITY * liquid->stiffness[n]), liquid->model.damping, dt,
                    &liquid->keep[n], &liquid->flow_to_height[n], &liquid->height_to_flow[n]);
    }
    for (int order = 0; order < SHAPE_ORDERS; order++)
        for (int i = 0; i < WALL_POINTS; i++) {
            double angle = order * i * 2 * M_PI / WALL_POINTS;
            liquid->wall[order][i] = (duo){cos(angle), sin(angle)};
        }
    for (int n = 0; n < SHAPES; n++) {
        int same = n == SHAPE_SADDLE ? first_of_order(FINE_SET, 2) : n;
        liquid->height[same] = start->height[n];
        liquid->flow[same] = start->flow[n];
    }
    return liquid;
}

static void to_points(const struct fine_liquid *liquid, enum field field, const duo *shapes,
                      double points[POINTS])
{
    cblas_dgemv(CblasRowMajor, CblasTrans, PARTS, POINTS, 1, liquid->fields[field][0], POINTS,
                (const double *)shapes, 1, 0, points, 1);
}

/* Adds to each part the sum over the points of its field times theirs. */
static void add_from_points(const struct fine_liquid *liquid, enum field field,
                            const double points[POINTS], duo *shapes)
{
    cblas_dgemv(CblasRowMajor, CblasNoTrans, PARTS, POINTS, 1, liquid->fields[field][0], POINTS,
                points, 1, 1, (double *)shapes, 1);
}

/* From 1 for a gentle wave to 0 for one that FINE_STEEPEST counts as steep. */
static double share_of_own_terms(const struct fine_liquid *liquid, const struct surface *at)
{
    /* By energy, so that it does not pulse as the wave swings. */
    double sum = 0;
    for (int n = 0; n < FINE_SHAPES; n++)
        sum += (dot(at->height[n], at->height[n]) +
                liquid->stiffness[n] / GRAVITY * dot(at->flow[n], at->flow[n])) *
               liquid->stiffness[n] / liquid->stiffness[0];
    return clamp(3 * (1 - sqrt(sum) / (FINE_STEEPEST * liquid->radius)), 0, 1);
}

static void add_own_terms(const void *context, const struct surface *at, double dt,
                          struct surface *out)
{
    const struct fine_liquid *liquid = context;
    double weight = dt * share_of_own_terms(liquid, at);
    if (weight == 0)
        return;
    duo rate[FINE_SHAPES];
    double height[POINTS], rise[POINTS], outward[POINTS], around[POINTS], head[POINTS];
    for (int n = 0; n < FINE_SHAPES; n++)
        rate[n] = liquid->stiffness[n] * at->flow[n];
    to_points(liquid, VALUE, at->height, height);
    to_points(liquid, VALUE, rate, rise);
    to_points(liquid, OUTWARD, at->flow, outward);
    to_points(liquid, AROUND, at->flow, around);
    for (int i = 0; i < POINTS; i++) {
        head[i] = liquid->area[i] * (square(rise[i]) - square(outward[i]) - square(around[i])) / 2;
        rise[i] *= liquid->area[i] * height[i];
        outward[i] *= liquid->area[i] * height[i];
        around[i] *= liquid->area[i] * height[i];
    }
    duo carried[FINE_SHAPES] = {0}, lifted[FINE_SHAPES] = {0}, pushed[FINE_SHAPES] = {0};
    add_from_points(liquid, OUTWARD, outward, carried);
    add_from_points(liquid, AROUND, around, carried);
    add_from_points(liquid, VALUE, rise, lifted);
    add_from_points(liquid, VALUE, head, pushed);
    for (int n = 0; n < FINE_SHAPES; n++) {
        duo change = carried[n] - liquid->stiffness[n] * lifted[n];
        out->height[n] += weight * liquid->per_norm[n] * change;
        out->flow[n] += weight * liquid->per_norm[n] * pushed[n];
    }
}

double fine_liquid_step(struct fine_liquid *liquid, const struct liquid_drive *drive)
{
    const struct equations equations = {.set = FINE_SET,
                                        .model = &liquid->model,
                                        .stir = liquid->stir,
                                        .trades = liquid->trades,
                                        .dt = liquid->dt,
                                        .keep = liquid->keep,
                                        .flow_to_height = liquid->flow_to_height,
                                        .height_to_flow = liquid->height_to_flow,
                                        .add_own_terms = add_own_terms,
                                        .context = liquid};
    struct surface middle;
    evolve(&equations, drive, liquid->height, liquid->flow, &middle);
    double heights[WALL_POINTS] = {0}, crest = -INFINITY;
    for (int order = 0; order < SHAPE_ORDERS; order++) {
        duo sum = order == 1 ? slope_of(middle.height, &liquid->model, drive) : (duo){0};
        for (int k = 0; k < FINE_SET.radials && order != 1; k++)
            sum += middle.height[first_of_order(FINE_SET, order) + k];
        for (int i = 0; i < WALL_POINTS; i++)
            heights[i] += dot(sum, liquid->wall[order][i]);
    }
    for (int i = 0; i < WALL_POINTS; i++)
        crest = greater(crest, heights[i]);
    return crest;
}
