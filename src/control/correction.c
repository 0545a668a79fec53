#include "control/correction.h"

#define FADE_TIME 0.26 /* about one period of a cup's wave, s */

/* The spline has three more points at each end, which stay at zero. */
int correction_basis(const struct correction *correction, double time, int order,
                     double weights[SPLINE_REACH])
{
    const struct spline shape = {3, (int)correction->count + 3, 1, correction->duration, NULL};
    return spline_basis(&shape, clamp(time, 0, correction->duration), order, weights) - 3;
}

static void add_to_joint(struct joint_state *joints, int j, struct slopes offset, double scale)
{
    joints->angle[j] += scale * offset.value;
    joints->speed[j] += scale * offset.first;
    joints->accel[j] += scale * offset.second;
}

void correction_add(const struct correction *correction, double time, struct joint_state *joints)
{
    double value[SPLINE_REACH], first[SPLINE_REACH], second[SPLINE_REACH];
    if (correction->count == 0)
        return;
    const int from = correction_basis(correction, time, 0, value);
    correction_basis(correction, time, 1, first);
    correction_basis(correction, time, 2, second);
    for (int i = from < 0 ? -from : 0; i < CORRECTION_REACH && from + i < (int)correction->count;
         i++)
        for (int j = 0; j < MAX_JOINTS; j++)
            add_to_joint(joints, j, (struct slopes){value[i], first[i], second[i]},
                         correction->points[from + i].angle[j]);
}

bool correction_fits(const struct correction *correction, double plan_duration)
{
    return correction->count > 0 && plan_duration > 0 &&
           fabs(plan_duration - correction->duration) < 1e-6;
}

static struct slopes joint_slopes(const struct joint_state *joints, int j)
{
    return (struct slopes){joints->angle[j], joints->speed[j], joints->accel[j]};
}

void correction_play(struct correction_player *player, const struct correction *correction,
                     double plan_time, double plan_duration, double dt, struct joint_state *joints)
{
    if (correction_fits(correction, plan_duration)) {
        *player = (struct correction_player){.active = plan_time + dt < plan_duration};
        correction_add(correction, plan_time, &player->last);
        for (int j = 0; j < MAX_JOINTS; j++)
            add_to_joint(joints, j, joint_slopes(&player->last, j), 1);
        return;
    }
    player->faded += dt;
    player->active = player->active && player->faded < FADE_TIME;
    for (int j = 0; j < MAX_JOINTS && player->active; j++) {
        struct quintic fade =
            quintic_between(joint_slopes(&player->last, j), (struct slopes){0}, FADE_TIME);
        add_to_joint(joints, j, quintic_at(&fade, player->faded), 1);
    }
}
