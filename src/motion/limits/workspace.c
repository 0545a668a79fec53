/* The box that the centre of the surface must stay in: one use for each face that it has. */
#include "motion/constraint.h"

static int measure(const struct limits *limits, const struct instant *at, struct use *uses)
{
    const struct vec3 below = vec3_sub(limits->rig->scene.low, at->cup.pose.position);
    const struct vec3 above = vec3_sub(at->cup.pose.position, limits->rig->scene.high);
    const double outside[] = {below.x, below.y, below.z, above.x, above.y, above.z};
    int count = 0;
    for (size_t face = 0; limits->payload && face < COUNT_OF(outside); face++)
        if (outside[face] != -INFINITY)
            uses[count++] = (struct use){1 + outside[face] / LENGTH_SCALE, .part = -1};
    return count;
}

const struct constraint workspace_constraint = {"workspace", measure, .weight = 0.4,
                                                .breach = "the cup would leave the workspace"};
