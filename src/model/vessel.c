#include "model/vessel.h"

#include "math/quadrature.h"

#define WATER .density = 998.2, .viscosity = 1.002e-3

/* Under this radius surface tension, which the model leaves out, shapes the waves, m. */
#define LEAST_RADIUS 0.005

/* Of the wall from upright, at the surface. Beyond, a wave runs up a beach or slaps a roof. */
#define MOST_LEAN_OUT (60 * DEGREE)
#define MOST_LEAN_IN (45 * DEGREE)

/* Puts in the given point that lies furthest from the wall so far (Douglas and Peucker). */
static void refine_wall(struct vessel *vessel, const struct wall_point *wall, size_t count)
{
    const struct wall_point *furthest = NULL;
    double most = 1e-9; /* m */
    for (const struct wall_point *point = wall; point < wall + count; point++) {
        double off = fabs(point->radius - vessel_radius(vessel, point->height));
        furthest = off > most ? point : furthest;
        most = greater(off, most);
    }
    if (!furthest)
        return;
    size_t at = vessel->wall_count++;
    for (; vessel->wall[at - 1].height > furthest->height; at--)
        vessel->wall[at] = vessel->wall[at - 1];
    vessel->wall[at] = *furthest;
}

struct vessel vessel_round(const struct wall_point *wall, size_t count, double fill)
{
    struct vessel vessel = {.wall = {wall[0], wall[count - 1]},
                            .wall_count = 2,
                            .height = wall[count - 1].height,
                            .fill = fill,
                            .least_fill = fill,
                            WATER};
    for (size_t kept = 2; kept < count && kept < MAX_WALL_POINTS; kept++)
        refine_wall(&vessel, wall, count);
    return vessel;
}

struct vessel vessel_cylinder(double radius, double fill, double height)
{
    return vessel_round((struct wall_point[]){{0, radius}, {height, radius}}, 2, fill);
}

struct vessel vessel_box(double length, double width, double fill, double height)
{
    return (struct vessel){.length = length,
                           .width = width,
                           .height = height,
                           .fill = fill,
                           .least_fill = fill,
                           WATER};
}

double vessel_radius(const struct vessel *vessel, double height)
{
    if (vessel_is_box(vessel))
        return hypot(vessel->length, vessel->width) / 2;
    const struct wall_point *low = vessel->wall;
    while (low + 2 < vessel->wall + vessel->wall_count && low[1].height < height)
        low++;
    double share = clamp((height - low->height) / (low[1].height - low->height), 0, 1);
    return low->radius + share * (low[1].radius - low->radius);
}

bool vessel_surrounds(const struct vessel *vessel, const double point[2])
{
    const double x = fabs(point[0] - vessel->at[0]), y = fabs(point[1] - vessel->at[1]);
    return vessel_is_box(vessel) ? 2 * x < vessel->length && 2 * y < vessel->width
                                 : hypot(x, y) < vessel_radius(vessel, vessel->fill);
}

bool vessel_is_covered(const struct vessel *vessel, struct error *reason)
{
    /* The slope is taken over a small wave, so that a fine ripple in the wall does not count. */
    const double span = 0.002;
    const int steps = (int)ceil((vessel->fill - vessel->least_fill) / span);
    for (int i = 0; i <= steps && !vessel_is_box(vessel); i++) {
        double fill = lesser(vessel->least_fill + i * span, vessel->fill);
        double radius = vessel_radius(vessel, fill), top = lesser(fill + span / 2, vessel->height);
        double lean = atan2(vessel_radius(vessel, top) - vessel_radius(vessel, top - span), span);
        if (radius < LEAST_RADIUS)
            return FAIL(
                reason, STATUS_BAD_INPUT,
                "has a radius of %.1f mm at a fill of %.1f mm. Under %.0f mm surface tension "
                "rules, which the model leaves out. Choose another fill.",
                1e3 * radius, 1e3 * fill, 1e3 * LEAST_RADIUS);
        if (lean > MOST_LEAN_OUT || -lean > MOST_LEAN_IN)
            return FAIL(
                reason, STATUS_BAD_INPUT,
                "has a wall that leans %s by %.0f deg at a fill of %.1f mm. The model holds "
                "up to %.0f deg; beyond that, waves break there. Choose another fill.",
                lean > 0 ? "out" : "in", fabs(lean) / DEGREE, 1e3 * fill,
                (lean > 0 ? MOST_LEAN_OUT : MOST_LEAN_IN) / DEGREE);
    }
    return true;
}

/* The integrals of 1, z, x^2, y^2 and z^2 over a solid or a shell. */
struct moments {
    double size, z, xx, yy, zz;
};

/* Of a round vessel's contents up to `top`, or of its wall. Exact for straight pieces. */
static struct moments round_moments(const struct vessel *vessel, double top, bool shell)
{
    enum { NODES = 3 };
    double nodes[NODES], weights[NODES];
    gauss_legendre(NODES, nodes, weights);
    struct moments sum = {0};
    const struct wall_point *last = &vessel->wall[vessel->wall_count - 1];
    for (const struct wall_point *low = vessel->wall; low < last && low->height < top; low++) {
        double rise = lesser(low[1].height, top) - low->height;
        double slope = (low[1].radius - low->radius) / (low[1].height - low->height);
        for (int i = 0; i < NODES; i++) {
            double z = low->height + nodes[i] * rise, r = low->radius + slope * nodes[i] * rise;
            double size = weights[i] * rise * M_PI * r * (shell ? 2 * hypot(1, slope) : r);
            sum.size += size;
            sum.z += size * z;
            sum.zz += size * z * z;
            sum.xx += size * r * r / (shell ? 2 : 4);
        }
    }
    sum.yy = sum.xx;
    return sum;
}

/* The same for a box. */
static struct moments box_moments(const struct vessel *vessel, double top, bool shell)
{
    const double x = vessel->length, y = vessel->width;
    const double size = top * (shell ? 2 * (x + y) : x * y);
    return (struct moments){
        size, size * top / 2, top * x * x * (shell ? x / 6 + y / 2 : x * y / 12),
        top * y * y * (shell ? y / 6 + x / 2 : x * y / 12), size * top * top / 3};
}

static struct moments moments_of(const struct vessel *vessel, double top, bool shell)
{
    return vessel_is_box(vessel) ? box_moments(vessel, top, shell)
                                 : round_moments(vessel, top, shell);
}

double vessel_volume(const struct vessel *vessel, double depth)
{
    return moments_of(vessel, depth, false).size;
}

double vessel_depth(const struct vessel *vessel, double volume)
{
    double low = 0, high = vessel->height;
    for (int halving = 0; halving < 52; halving++)
        *(vessel_volume(vessel, (low + high) / 2) < volume ? &low : &high) = (low + high) / 2;
    return high;
}

static struct body body_of(struct moments sum, double mass)
{
    double density = mass / sum.size, centre = sum.z / sum.size;
    double xx = density * sum.xx, yy = density * sum.yy, zz = density * (sum.zz - centre * sum.z);
    return (struct body){mass, {0, 0, centre}, {{yy + zz, 0, 0}, {0, xx + zz, 0}, {0, 0, xx + yy}}};
}

struct body vessel_liquid_body(const struct vessel *vessel)
{
    struct moments sum = moments_of(vessel, vessel->fill, false);
    return body_of(sum, vessel->density * sum.size);
}

struct body vessel_wall_body(const struct vessel *vessel, double mass)
{
    return body_of(moments_of(vessel, vessel->height, true), mass);
}

double vessel_extent(const struct vessel *vessel, struct vec3 direction)
{
    if (vessel_is_box(vessel))
        return (vessel->length * fabs(direction.x) + vessel->width * fabs(direction.y)) / 2 +
               greater(vessel->height * direction.z, 0);
    double sideways = sqrt(square(direction.x) + square(direction.y)), extent = -INFINITY;
    for (const struct wall_point *at = vessel->wall; at < vessel->wall + vessel->wall_count; at++)
        extent = greater(extent, at->radius * sideways + at->height * direction.z);
    return extent;
}
