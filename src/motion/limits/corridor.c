/* How far the centre of the surface may stray from the step's path. */
#include "motion/constraint.h"

struct vec3 chord_offset(struct chord chord, struct vec3 point)
{
    const struct vec3 way = vec3_sub(chord.to, chord.from), offset = vec3_sub(point, chord.from);
    const double share = clamp(vec3_dot(offset, way) / greater(vec3_dot(way, way), 1e-30), 0, 1);
    return vec3_add_scaled(offset, way, -share);
}

static int measure(const struct limits *limits, const struct instant *at, struct use *uses)
{
    if (!at->path)
        return 0;
    const struct vec3 off =
        vec3_scale(chord_offset(*at->path, at->cup.pose.position), 1 / limits->of.corridor);
    uses[0] = (struct use){off.x, .part = -1};
    uses[1] = (struct use){off.y, .part = -1};
    uses[2] = (struct use){off.z, .part = -1};
    return 3;
}

const struct constraint corridor_constraint = {"corridor",  measure,         ORDER_ANGLE,
                                               NORM_VECTOR, .margin = 0.001, .weight = 0.2};
