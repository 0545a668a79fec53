#include "motion/constraint.h"

#include <string.h>

#define NUDGE 1e-7     /* for differences: about the root of a double's precision */
#define END_SLACK 0.02 /* of use; the cup swings a little wide of an end that is outside */

#define LIMIT_ROW(limit, name) [limit] = &(name),
const struct constraint *const constraints[LIMITS] = {EACH_LIMIT(LIMIT_ROW)};

void instant_init(struct instant *at, const struct limits *limits, const struct joint_state *joints,
                  const double jerk[MAX_JOINTS])
{
    at->joints = *joints;
    for (int j = 0; j < MAX_JOINTS; j++)
        at->jerk[j] = jerk && j < limits->rig->robot.joint_count ? jerk[j] : 0;
    robot_place(&limits->rig->robot, joints->angle, &at->frames);
    at->cup = robot_motion(&at->frames, joints);
    at->path = NULL;
    at->wave = at->residual = 0;
}

void instant_at_rest(struct instant *at, const struct limits *limits,
                     const double angle[MAX_JOINTS])
{
    const struct joint_state joints = joints_at_rest(angle);
    instant_init(at, limits, &joints, NULL);
}

void instant_nudge(struct instant *at, const struct limits *limits, enum derivative order,
                   int joint, double change)
{
    double *const by_order[] = {at->joints.angle, at->joints.speed, at->joints.accel, at->jerk};
    by_order[order][joint] += change;
    if (order == ORDER_ANGLE)
        robot_place(&limits->rig->robot, at->joints.angle, &at->frames);
    if (order != ORDER_JERK)
        at->cup = robot_motion(&at->frames, &at->joints);
}

int constraints_measure(const struct limits *limits, unsigned set, const struct instant *at,
                        struct use uses[ALL_USES])
{
    int total = 0;
    for (; set; set &= set - 1) {
        const enum limit limit = __builtin_ctz(set);
        const int count = constraints[limit]->measure(limits, at, uses + total);
        for (int i = 0; i < count; i++, total++) {
            uses[total].value *= 1 - (double)limits->relief[limit][i];
            uses[total].limit = limit;
        }
    }
    return total;
}

void constraints_gradient(const struct limits *limits, unsigned set, const struct instant *at,
                          double gradient[][ORDERS][MAX_JOINTS])
{
    struct use uses[ALL_USES], nudged_uses[ALL_USES];
    const int count = constraints_measure(limits, set, at, uses);
    enum derivative highest = ORDER_ANGLE;
    for (int i = 0; i < count; i++)
        if (constraints[uses[i].limit]->order > highest)
            highest = constraints[uses[i].limit]->order;
    memset(gradient, 0, count * sizeof *gradient);
    for (enum derivative order = 0; order <= highest; order++)
        for (int j = 0; j < limits->rig->robot.joint_count; j++) {
            struct instant nudged = *at;
            instant_nudge(&nudged, limits, order, j, NUDGE);
            constraints_measure(limits, set, &nudged, nudged_uses);
            for (int i = 0; i < count; i++)
                gradient[i][order][j] = (nudged_uses[i].value - uses[i].value) / NUDGE;
        }
}

void limits_allow(struct limits *limits, const double angle[MAX_JOINTS])
{
    struct instant at;
    instant_at_rest(&at, limits, angle);
    for (enum limit limit = 0; limit < LIMITS; limit++) {
        const struct constraint *constraint = constraints[limit];
        struct use uses[MAX_USES];
        const int count = constraint->breach ? constraint->measure(limits, &at, uses) : 0;
        for (int i = 0; i < count; i++) {
            const double size = constraint->norm ? fabs(uses[i].value) : uses[i].value;
            const float relief = (float)(1 - 1 / (size + (constraint->linear ? 1e-6 : END_SLACK)));
            if (size > 1 + 1e-9 && relief > limits->relief[limit][i])
                limits->relief[limit][i] = relief;
        }
    }
}
