#include "model/vessel.h"

#include <string.h>

#include "math/quadrature.h"

#define WATER .density = 998.2, .viscosity = 1.002e-3

struct vessel vessel_round(const struct wall_point *wall, size_t count, double fill)
{
    struct vessel vessel = {.wall_count = count,
                            .height = wall[count - 1].height,
                            .fill = fill,
                            .least_fill = fill,
                            WATER};
    memcpy(vessel.wall, wall, count * sizeof *wall);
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
