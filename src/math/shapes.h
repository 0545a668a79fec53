/* Convex solids, and the signed distances between them: negative by the depth of any overlap. */
#pragma once

#include "math/vector.h"

/* Every point within `radius` of a line segment. */
struct capsule {
    struct vec3 from, to; /* m */
    double radius;        /* m */
};

/* A box whose outline in x and y is grown by `radius`. With no half in x or y it is a cylinder. */
struct prism {
    struct pose pose; /* of its centre */
    struct vec3 half; /* m */
    double radius;    /* m */
};

static inline struct capsule capsule_moved(struct pose frame, struct capsule capsule)
{
    return (struct capsule){pose_apply(frame, capsule.from), pose_apply(frame, capsule.to),
                            capsule.radius};
}

/* A capsule round both, on the line between their furthest ends. */
struct capsule capsule_join(struct capsule a, struct capsule b);

/* How far it reaches from its centre along a unit vector (its support function), m. */
double prism_extent(const struct prism *prism, struct vec3 direction);

double capsule_distance(const struct capsule *a, const struct capsule *b);

/* These two give at most `enough`, which saves work when the solids are far apart. */
double capsule_prism_distance(const struct capsule *capsule, const struct prism *prism,
                              double enough);

/* Never more than the true distance, and exact where a face is nearest. */
double prism_distance(const struct prism *a, const struct prism *b, double enough);
