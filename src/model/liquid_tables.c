/* Projects the liquid's equations on its shapes, once per cup. */
#include "math/quadrature.h"
#include "model/liquid.h"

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

/* Scaled to 1 at the wall. */
static struct shape shape_of(const struct cup *cup, const struct radii *radii, int order,
                             double root)
{
    struct shape shape = {.order = order};
    double scale = 1 / jn(order, root);
    for (int i = 0; i < NODES; i++) {
        double x = root * radii->at[i] / cup->radius;
        shape.value[i] = scale * jn(order, x);
        shape.slope[i] = scale * root / cup->radius * bessel_slope(order, x);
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
        double root = bessel_turning_point(1, n);
        double weight = -mode_share(cup, root) * mode_depth(cup, root);
        struct shape mode = shape_of(cup, radii, 1, root);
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

struct trade {
    double carry_height, carry_flow, lever;
};

/* What a unit tilt along x passes from one shape to another whose order differs by one. */
static struct trade trade(const struct radii *radii, const struct shape *flow,
                          const struct shape *from, const struct shape *to)
{
    /* Around the cup, each product of cosines averages to this share of the mean of `to` squared.
     */
    double around = from->order == 0 ? 1 : 0.5;
    double rising = to->order - from->order;
    struct trade sum = {0};
    for (int i = 0; i < NODES; i++) {
        double r = radii->at[i];
        double weight = around * radii->area[i];
        double both = from->value[i] * to->value[i];
        double swirl = rising * flow->value[i] * both / square(r);
        sum.carry_height +=
            weight * (flow->slope[i] * to->slope[i] * from->value[i] + to->order * swirl);
        sum.carry_flow -=
            weight * (flow->slope[i] * from->slope[i] * to->value[i] - from->order * swirl);
        sum.lever += weight * r * both;
    }
    double norm = radial_norm(radii, to);
    return (struct trade){sum.carry_height / norm, sum.carry_flow / norm, sum.lever / norm};
}

/* The push on the ring or the saddle from the square of a unit tilt rate. */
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

static void couple(struct liquid_model *model, const struct radii *radii, const struct shape *flow,
                   const struct shape shapes[SHAPES])
{
    struct liquid_coupling *height = &model->carry_height, *carried = &model->carry_flow;
    struct liquid_coupling *lever = &model->lever;
    const struct shape *ring = &shapes[SHAPE_RING], *saddle = &shapes[SHAPE_SADDLE];
    for (int n = 0; n < SLOSH_MODES; n++) {
        const struct {
            const struct shape *from, *to;
            double *height, *carried, *lever;
        } routes[] = {
            {&shapes[n], ring, height->to_ring, carried->to_ring, lever->to_ring},
            {&shapes[n], saddle, height->to_saddle, carried->to_saddle, lever->to_saddle},
            {ring, &shapes[n], height->from_ring, carried->from_ring, lever->from_ring},
            {saddle, &shapes[n], height->from_saddle, carried->from_saddle, lever->from_saddle},
        };
        for (size_t i = 0; i < COUNT_OF(routes); i++) {
            struct trade passed = trade(radii, flow, routes[i].from, routes[i].to);
            routes[i].height[n] = passed.carry_height;
            routes[i].carried[n] = passed.carry_flow;
            routes[i].lever[n] = passed.lever;
        }
    }
    model->stir_ring = stir(radii, flow, ring);
    model->stir_saddle = stir(radii, flow, saddle);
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
    struct radii radii;
    gauss_legendre(NODES, radii.at, radii.area);
    for (int i = 0; i < NODES; i++) {
        radii.at[i] *= cup->radius;
        radii.area[i] *= radii.at[i];
    }
    *model = (struct liquid_model){.static_rest = cup->radius, .damping = damping_ratio(cup)};
    struct shape shapes[SHAPES];
    for (int n = 0; n < SHAPES; n++) {
        int order = n == SHAPE_RING ? 0 : n == SHAPE_SADDLE ? 2 : 1;
        double root = bessel_turning_point(order, order == 1 ? n : 0);
        shapes[n] = shape_of(cup, &radii, order, root);
        model->stiffness[n] = root / cup->radius * tanh(root * cup->fill / cup->radius);
        if (order != 1)
            continue;
        model->gain[n] = model->stiffness[n] * mode_share(cup, root);
        model->share[n] = mode_share(cup, root);
        model->depth[n] = mode_depth(cup, root);
        model->static_rest -= mode_share(cup, root);
    }
    struct shape flow = tilt_flow(cup, &radii);
    couple(model, &radii, &flow, shapes);
}
