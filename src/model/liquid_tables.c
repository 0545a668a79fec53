/* Projects the liquid's equations on its shapes, once per cup. */
#include <stdlib.h>

#include "math/quadrature.h"
#include "model/liquid_shapes.h"

enum {
    NODES = 48,      /* of the quadrature along the radius */
    FLOW_MODES = 40, /* in the series for the flow that tilting drives */
};

struct radii {
    double at[NODES];   /* m */
    double area[NODES]; /* each node's weight in an integral over the surface */
};

/* A function of the radius times cos(order x phi). */
struct shape {
    int order;
    double value[NODES], slope[NODES];
};

static double bessel_slope(int order, double x)
{
    return order * jn(order, x) / x - jn(order + 1, x);
}

/* The nth positive root of J'(order), from 0: McMahon's estimate, then Newton's method. */
static double bessel_turning_point(int order, int n)
{
    double beta = (n + (order == 0) + order / 2.0 + 0.25) * M_PI;
    double x = beta - (4 * order * order + 3) / (8 * beta);
    for (int newton = 0; newton < 5; newton++) {
        double slope = bessel_slope(order, x);
        x += slope / (slope / x + (1 - square(order / x)) * jn(order, x));
    }
    return x;
}

static struct shape_kind nth_kind(int order, int n)
{
    double root = bessel_turning_point(order, n);
    return (struct shape_kind){order, root, jn(order, root)};
}

struct shape_kind shape_kind_of(struct shape_set set, int shape)
{
    int order = set.orders - 1;
    while (order > 1 && shape < first_of_order(set, order))
        order--;
    order = order == 1 && shape >= SLOSH_MODES ? 0 : order;
    return nth_kind(order, shape - first_of_order(set, order));
}

void shape_along_radius(struct shape_kind kind, double r, double *value, double *slope)
{
    double x = kind.root * r, at = jn(kind.order, x);
    *value = at / kind.at_wall;
    *slope = kind.root * (kind.order * at / x - jn(kind.order + 1, x)) / kind.at_wall;
}

static struct shape shape_of(const struct cup *cup, const struct radii *radii,
                             struct shape_kind kind)
{
    struct shape shape = {.order = kind.order};
    for (int i = 0; i < NODES; i++) {
        shape_along_radius(kind, radii->at[i] / cup->radius, &shape.value[i], &shape.slope[i]);
        shape.slope[i] /= cup->radius;
    }
    return shape;
}

static double mode_depth(const struct cup *cup, double root)
{
    return 2 * cup->radius / root * tanh(root * cup->fill / (2 * cup->radius));
}

/* How far a sloshing mode rises at the wall when the surface slopes by 1, m. */
static double mode_share(const struct cup *cup, double root)
{
    return 2 * cup->radius / (square(root) - 1);
}

/* The flow potential at the surface for a unit rate of tilt along x. */
static struct shape tilt_flow(const struct cup *cup, const struct radii *radii)
{
    struct shape flow = {.order = 1};
    for (int n = 0; n < FLOW_MODES; n++) {
        struct shape_kind kind = nth_kind(1, n);
        double weight = -mode_share(cup, kind.root) * mode_depth(cup, kind.root);
        struct shape mode = shape_of(cup, radii, kind);
        for (int i = 0; i < NODES; i++) {
            flow.value[i] += weight * mode.value[i];
            flow.slope[i] += weight * mode.slope[i];
        }
    }
    return flow;
}

static double radial_norm(const struct radii *radii, const struct shape *shape)
{
    double sum = 0;
    for (int i = 0; i < NODES; i++)
        sum += radii->area[i] * square(shape->value[i]);
    return sum;
}

/* What a unit tilt along x passes from one shape to another whose order differs by one. */
static struct liquid_trade trade(const struct radii *radii, const struct shape *flow,
                                 const struct shape *from, const struct shape *to)
{
    /* Around the cup, each product of cosines is this share of the mean of `to` squared. */
    double around = from->order == 0 ? 1 : 0.5;
    double rising = to->order - from->order;
    struct liquid_trade sum = {0};
    for (int i = 0; i < NODES; i++) {
        double r = radii->at[i];
        double weight = around * radii->area[i];
        double both = from->value[i] * to->value[i];
        double swirl = rising * flow->value[i] * both / square(r);
        sum.by[CARRY_HEIGHT] +=
            weight * (flow->slope[i] * to->slope[i] * from->value[i] + to->order * swirl);
        sum.by[CARRY_FLOW] -=
            weight * (flow->slope[i] * from->slope[i] * to->value[i] - from->order * swirl);
        sum.by[LEVER] += weight * r * both;
    }
    double norm = radial_norm(radii, to);
    for (int term = 0; term < LIQUID_TERMS; term++)
        sum.by[term] /= norm;
    return sum;
}

/* The push on a shape of order 0 or 2 from the square of a unit tilt rate. */
static double stir(const struct radii *radii, const struct shape *flow, const struct shape *shape)
{
    double sign = shape->order == 0 ? 1 : -1;
    double sum = 0;
    for (int i = 0; i < NODES; i++) {
        double r = radii->at[i];
        double head = square(flow->slope[i]) + sign * square(flow->value[i] / r) - square(r);
        sum -= radii->area[i] * shape->value[i] * head / 4;
    }
    return sum / radial_norm(radii, shape);
}

void liquid_project(struct shape_set set, const struct cup *cup, double *stiffness, double *stirs,
                    struct liquid_trade *trades)
{
    struct radii radii;
    gauss_legendre(NODES, radii.at, radii.area);
    for (int i = 0; i < NODES; i++) {
        radii.at[i] *= cup->radius;
        radii.area[i] *= radii.at[i];
    }
    const int count = shape_count(set);
    struct shape flow = tilt_flow(cup, &radii), shapes[FINE_SHAPES];
    for (int n = 0; n < count; n++) {
        struct shape_kind kind = shape_kind_of(set, n);
        shapes[n] = shape_of(cup, &radii, kind);
        stiffness[n] = kind.root / cup->radius * tanh(kind.root * cup->fill / cup->radius);
        stirs[n] = kind.order % 2 ? 0 : stir(&radii, &flow, &shapes[n]);
    }
    for (int to = 0; to < count; to++)
        for (int from = 0; from < count; from++)
            trades[to * count + from] = abs(shapes[to].order - shapes[from].order) == 1
                                            ? trade(&radii, &flow, &shapes[from], &shapes[to])
                                            : (struct liquid_trade){0};
}

/* Mikishev and Dorozhkin's fit for a smooth cylinder. */
static double damping_ratio(const struct cup *cup)
{
    double depth = cup->fill / cup->radius;
    double k = 1.8412 * depth;
    double reynolds = sqrt(GRAVITY * pow(cup->radius, 3)) * cup->density / cup->viscosity;
    return 0.79 / sqrt(reynolds) * (1 + 0.318 / sinh(k) * (1 + (1 - depth) / cosh(k)));
}

void liquid_model_init(struct liquid_model *model, const struct cup *cup)
{
    *model = (struct liquid_model){.static_rest = cup->radius, .damping = damping_ratio(cup)};
    liquid_project(STANDARD_SET, cup, model->stiffness, model->stir, model->trades);
    for (int n = 0; n < SLOSH_MODES; n++) {
        double root = bessel_turning_point(1, n);
        model->share[n] = mode_share(cup, root);
        model->gain[n] = model->stiffness[n] * model->share[n];
        model->depth[n] = mode_depth(cup, root);
        model->static_rest -= model->share[n];
    }
}
