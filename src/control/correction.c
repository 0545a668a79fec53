#include "control/correction.h"

#define FADE_TIME 0.26 /* about one period of a cup's wave, s */

struct slopes correction_shape(double time, double spacing)
{
    double x = time / spacing - 2;
    double outer = greater(2 - fabs(x), 0);
    double inner = greater(1 - fabs(x), 0);
    return (struct slopes){(outer * square(outer) - 4 * inner * square(inner)) / 6,
                           copysign(1, x) * (4 * square(inner) - square(outer)) / (2 * spacing),
                           (outer - 4 * inner) / square(spacing)};
}

static void add_to_joint(struct joint_state *joints, int j, struct slopes offset, double scale)
{
    joints->angle[j] += scale * offset.value;
    joints->speed[j] += scale * offset.first;
    joints->accel[j] += scale * offset.second;
}

void correction_add(const struct correction *correction, double time, struct joint_state *joints)
{
    double spacing = correction_spacing(correction);
    int last = (int)clamp(time / spacing, -1, CORRECTION_POINTS + 3);
    for (int i = last < 3 ? 0 : last - 3; i <= last && i < (int)correction->count; i++) {
        struct slopes shape = correction_shape(time - i * spacing, spacing);
        for (int j = 0; j < MAX_JOINTS; j++)
            add_to_joint(joints, j, shape, correction->points[i].angle[j]);
    }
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
