#include "control/handover.h"

#include <string.h>

#define FADE_TIME 1.0           /* several periods of the liquid, so that it does not notice, s */
#define STEP_MOST (10 * DEGREE) /* beyond the speed limit: room to cross a gear's play, or sag */

static double share_left(const struct handover *handover)
{
    const double u = handover->left;
    return u * u * u * (10 + u * (6 * u - 15));
}

static double within_range(const struct link *link, double own, double goal)
{
    return clamp(goal, lesser(link->lower, own), greater(link->upper, own));
}

int handover_mend(struct handover *handover, const struct robot *robot,
                  const struct joint_state *reference, struct joint_state *goals)
{
    int lost = -1;
    for (int j = 0; j < robot->joint_count; j++) {
        const double want = reference->angle[j];
        if (isfinite(goals->angle[j] + goals->speed[j] + goals->accel[j] + want)) {
            handover->lead[j] = goals->angle[j] - want;
            continue;
        }
        lost = j;
        goals->angle[j] = isfinite(want)
                              ? within_range(&robot->links[j], want, want + handover->lead[j])
                              : handover->own[j];
        goals->speed[j] = isfinite(reference->speed[j]) ? reference->speed[j] : 0;
        goals->accel[j] = 0;
    }
    return lost;
}

void handover_fade(struct handover *handover, const struct robot *robot, double dt,
                   double goals[MAX_JOINTS])
{
    handover->left = greater(handover->left - dt / FADE_TIME, 0);
    for (int j = 0; j < robot->joint_count; j++) {
        handover->own[j] = goals[j];
        if (handover->left > 0)
            goals[j] = within_range(&robot->links[j], goals[j],
                                    goals[j] + share_left(handover) * handover->offset[j]);
    }
}

void handover_clip(const struct handover *handover, const struct robot *robot, double *outside)
{
    for (int j = 0; j < robot->joint_count; j++) {
        const double own = handover->own[j], paced = own + handover->paced[j];
        if (!isnan(outside[j]))
            outside[j] = within_range(&robot->links[j], own,
                                      clamp(outside[j], paced - STEP_MOST, paced + STEP_MOST));
    }
}

int handover_take(struct handover *handover, const struct robot *robot, double dt,
                  const double outside[MAX_JOINTS])
{
    double accepted[MAX_JOINTS];
    memcpy(accepted, outside, (size_t)robot->joint_count * sizeof *outside);
    handover_clip(handover, robot, accepted);
    for (int j = 0; j < robot->joint_count; j++)
        if (accepted[j] != outside[j])
            return j;
    for (int j = 0; j < robot->joint_count; j++) {
        const double most = robot->limits.speed[j] * dt;
        handover->offset[j] = outside[j] - handover->own[j];
        handover->paced[j] += clamp(handover->offset[j] - handover->paced[j], -most, most);
    }
    handover->left = 1;
    return -1;
}
