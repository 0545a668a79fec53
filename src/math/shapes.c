#include "math/shapes.h"

#define TOLERANCE 1e-10 /* m; fine enough for gradients by finite differences */

enum { CUTS_MAX = 24, PROJECTIONS = 4 };

static struct vec3 nearest_on_segment(struct vec3 from, struct vec3 to, struct vec3 point)
{
    struct vec3 along = vec3_sub(to, from);
    double share = vec3_dot(vec3_sub(point, from), along) / vec3_dot(along, along);
    return vec3_add_scaled(from, along, clamp(share, 0, 1)); /* 0 for a sphere's NaN */
}

struct capsule capsule_join(struct capsule a, struct capsule b)
{
    const struct vec3 ends[] = {a.from, a.to, b.from, b.to};
    struct capsule both = {a.from, a.to, 0};
    for (int i = 0; i < 4; i++)
        for (int k = 0; k < i; k++)
            if (vec3_length(vec3_sub(ends[i], ends[k])) > vec3_length(vec3_sub(both.to, both.from)))
                both = (struct capsule){ends[k], ends[i], 0};
    for (int i = 0; i < 4; i++) {
        struct vec3 off = vec3_sub(ends[i], nearest_on_segment(both.from, both.to, ends[i]));
        both.radius = greater(both.radius, vec3_length(off) + (i < 2 ? a.radius : b.radius));
    }
    return both;
}

/* From the nearest points of the two lines, clamped to each segment in turn. */
double capsule_distance(const struct capsule *a, const struct capsule *b)
{
    struct vec3 u = vec3_sub(a->to, a->from), v = vec3_sub(b->to, b->from);
    struct vec3 normal = vec3_cross(u, v);
    double share =
        vec3_dot(vec3_cross(vec3_sub(b->from, a->from), v), normal) / vec3_dot(normal, normal);
    struct vec3 on_a = vec3_add_scaled(a->from, u, clamp(share, 0, 1));
    struct vec3 on_b = nearest_on_segment(b->from, b->to, on_a);
    on_a = nearest_on_segment(a->from, a->to, on_b);
    return vec3_length(vec3_sub(on_a, on_b)) - a->radius - b->radius;
}

double prism_extent(const struct prism *prism, struct vec3 direction)
{
    struct vec3 d = mat3_unapply(prism->pose.rotation, direction), half = prism->half;
    return fabs(d.x) * half.x + fabs(d.y) * half.y + fabs(d.z) * half.z +
           prism->radius * sqrt(d.x * d.x + d.y * d.y);
}

static struct vec3 into_prism(const struct prism *prism, struct vec3 point)
{
    return mat3_unapply(prism->pose.rotation, vec3_sub(point, prism->pose.position));
}

/* The distance from a corner, of a point that is `a` and `b` beyond its sides; and its gradient. */
static double from_corner(double a, double b, double *by_a, double *by_b)
{
    double distance = a > 0 && b > 0 ? sqrt(a * a + b * b) : greater(a, b);
    *by_a = a > 0 && b > 0 ? a / distance : a > b;
    *by_b = a > 0 && b > 0 ? b / distance : a <= b;
    return distance;
}

/* The signed distance of a point and its gradient, both in the prism's frame. */
static double point_distance(const struct prism *prism, struct vec3 p, struct vec3 *normal)
{
    double x = 0, y = 0, out = 0, z = 0;
    double beside = from_corner(fabs(p.x) - prism->half.x, fabs(p.y) - prism->half.y, &x, &y);
    double distance = from_corner(beside - prism->radius, fabs(p.z) - prism->half.z, &out, &z);
    *normal = (struct vec3){copysign(out * x, p.x), copysign(out * y, p.y), copysign(z, p.z)};
    return distance;
}

/* The distance is convex along the segment, so Kelley's cutting planes close in on its least. */
double capsule_prism_distance(const struct capsule *capsule, const struct prism *prism,
                              double enough)
{
    struct vec3 from = into_prism(prism, capsule->from), normal;
    struct vec3 along = vec3_sub(into_prism(prism, capsule->to), from);
    struct tangent {
        double at, value, slope;
    } ends[2];
    for (int i = 0; i < 2; i++) {
        double value = point_distance(prism, vec3_add_scaled(from, along, i), &normal);
        ends[i] = (struct tangent){i, value - capsule->radius, vec3_dot(normal, along)};
    }
    const struct tangent *low = &ends[0], *high = &ends[1];
    double least = lesser(lesser(low->value, high->value), enough);
    for (int i = 0; i < CUTS_MAX && low->slope < 0 && high->slope > 0; i++) {
        double at = (high->value - low->value + low->slope * low->at - high->slope * high->at) /
                    (low->slope - high->slope);
        if (low->value + low->slope * (at - low->at) > least - TOLERANCE)
            break;
        double value = point_distance(prism, vec3_add_scaled(from, along, at), &normal);
        double slope = vec3_dot(normal, along);
        ends[slope > 0] = (struct tangent){at, value - capsule->radius, slope};
        least = lesser(least, value - capsule->radius);
    }
    return least;
}

/* The gap between their shadows on a line, which the distance cannot be less than. */
static double separation(const struct prism *a, const struct prism *b, struct vec3 direction)
{
    return fabs(vec3_dot(vec3_sub(a->pose.position, b->pose.position), direction)) -
           prism_extent(a, direction) - prism_extent(b, direction);
}

/* The best of several separating axes: the faces', and those that alternating projections find. */
double prism_distance(const struct prism *a, const struct prism *b, double enough)
{
    double most =
        greater(separation(a, b, a->pose.rotation.z), separation(a, b, b->pose.rotation.z));
    for (int i = 0; i < 2 && most < enough; i++) {
        const struct prism *box = i ? b : a;
        if (box->half.x > 0)
            most = greater(most, greater(separation(a, b, box->pose.rotation.x),
                                         separation(a, b, box->pose.rotation.y)));
    }
    struct vec3 point = a->pose.position, normal;
    for (int i = 0; i < PROJECTIONS && most < enough; i++) {
        const struct prism *onto = i % 2 ? a : b;
        double distance = point_distance(onto, into_prism(onto, point), &normal);
        normal = mat3_apply(onto->pose.rotation, normal);
        point = vec3_add_scaled(point, normal, -distance);
        most = greater(most, separation(a, b, normal));
    }
    return lesser(most, enough);
}
