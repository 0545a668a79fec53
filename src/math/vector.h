/* Vectors, rotation matrices and rigid poses, all passed by value. */
#pragma once

#include "base/scalar.h"

struct vec3 {
    double x, y, z;
};

/* By columns. As a rotation, they are the turned frame's axes seen from its parent. */
struct mat3 {
    struct vec3 x, y, z;
};

/* A frame within its parent. */
struct pose {
    struct mat3 rotation;
    struct vec3 position; /* m */
};

#define VEC3_UP ((struct vec3){0, 0, 1})
#define MAT3_IDENTITY ((struct mat3){{1, 0, 0}, {0, 1, 0}, {0, 0, 1}})

static inline struct vec3 vec3_add(struct vec3 a, struct vec3 b)
{
    return (struct vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline struct vec3 vec3_sub(struct vec3 a, struct vec3 b)
{
    return (struct vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline struct vec3 vec3_scale(struct vec3 a, double factor)
{
    return (struct vec3){a.x * factor, a.y * factor, a.z * factor};
}

/* a + factor b */
static inline struct vec3 vec3_add_scaled(struct vec3 a, struct vec3 b, double factor)
{
    return vec3_add(a, vec3_scale(b, factor));
}

/* This share of the way from `a` to `b`. */
static inline struct vec3 vec3_between(struct vec3 a, struct vec3 b, double share)
{
    return vec3_add_scaled(a, vec3_sub(b, a), share);
}

static inline double vec3_dot(struct vec3 a, struct vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline struct vec3 vec3_cross(struct vec3 a, struct vec3 b)
{
    return (struct vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec3_length(struct vec3 a)
{
    return sqrt(vec3_dot(a, a));
}

static inline struct vec3 vec3_unit(struct vec3 a)
{
    return vec3_scale(a, 1 / vec3_length(a));
}

/* The part of `a` at right angles to the unit vector `axis`. */
static inline struct vec3 vec3_across(struct vec3 a, struct vec3 axis)
{
    return vec3_add_scaled(a, axis, -vec3_dot(a, axis));
}

/* The angle between two directions, rad. */
static inline double vec3_angle(struct vec3 a, struct vec3 b)
{
    return atan2(vec3_length(vec3_cross(a, b)), vec3_dot(a, b));
}

/* From the nearest point of the line between `from` and `to`, to `point`. */
static inline struct vec3 vec3_off_line(struct vec3 from, struct vec3 to, struct vec3 point)
{
    const struct vec3 way = vec3_sub(to, from), offset = vec3_sub(point, from);
    const double share = clamp(vec3_dot(offset, way) / vec3_dot(way, way), 0, 1); /* 0 for NaN */
    return vec3_add_scaled(offset, way, -share);
}

/* Between two points of any number of coordinates. */
static inline double points_apart(const double *a, const double *b, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += square(a[i] - b[i]);
    return sqrt(sum);
}

static inline struct vec3 mat3_apply(struct mat3 m, struct vec3 v)
{
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(m.x, v.x), m.y, v.y), m.z, v.z);
}

/* Applies the transpose: for a rotation, from the parent's axes into the turned ones. */
static inline struct vec3 mat3_unapply(struct mat3 m, struct vec3 v)
{
    return (struct vec3){vec3_dot(m.x, v), vec3_dot(m.y, v), vec3_dot(m.z, v)};
}

static inline struct mat3 mat3_multiply(struct mat3 a, struct mat3 b)
{
    return (struct mat3){mat3_apply(a, b.x), mat3_apply(a, b.y), mat3_apply(a, b.z)};
}

static inline struct mat3 mat3_transpose(struct mat3 m)
{
    return (struct mat3){{m.x.x, m.y.x, m.z.x}, {m.x.y, m.y.y, m.z.y}, {m.x.z, m.y.z, m.z.z}};
}

static inline struct vec3 pose_apply(struct pose frame, struct vec3 point)
{
    return vec3_add(frame.position, mat3_apply(frame.rotation, point));
}

static inline struct pose pose_multiply(struct pose parent, struct pose child)
{
    return (struct pose){mat3_multiply(parent.rotation, child.rotation),
                         pose_apply(parent, child.position)};
}

static inline struct pose pose_inverse(struct pose frame)
{
    return (struct pose){mat3_transpose(frame.rotation),
                         vec3_scale(mat3_unapply(frame.rotation, frame.position), -1)};
}
