/* How far the centre of the surface may stray from the step's path. */
#include "motion/constraint.h"

static int measure(const struct limits *limits, const struct instant *at, struct use *uses)
{
    if (!at->path)
        return 0;
    const struct vec3 off =
        vec3_scale(vec3_off_line(at->path->from, at->path->to, at->cup.pose.position),
                   1 / limits->of.corridor);
    uses[0] = (struct use){off.x, .part = -1};
    uses[1] = (struct use){off.y, .part = -1};
    uses[2] = (struct use){off.z, .part = -1};
    return 3;
}

const struct constraint corridor_constraint = {"corridor",  measure,         ORDER_ANGLE,
                                               NORM_VECTOR, .margin = 0.001, .weight = 0.2};
