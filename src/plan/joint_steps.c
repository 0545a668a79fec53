/* Motion that is straight in joint space. */
#include <string.h>

#include "plan/carry.h"
#include "plan/check.h"
#include "plan/refuse.h"
#include "plan/search.h"
#include "plan/steps.h"
#include "plan/waves.h"

#define NO_TURN 1e-9 /* rad */

static bool draw(const struct task *task, int variant, double duration, struct piece *piece)
{
    struct timing timing = {.law = variant == 0 ? TIMING_NONIC : TIMING_QUINTIC,
                            .duration = duration};
    return carry_joints(task, &timing, &piece->track);
}

static bool plan(const struct task *task, struct piece *piece)
{
    return search_family(task, &(struct family){2, draw, 3}, piece);
}

/* A tilted cup shows a wave at the wall however slowly it moves, so the limits count from that. */
static struct plan_limits limits_with_tilt(const struct task *task)
{
    const int samples = 32;
    struct plan_limits limits = task->limits;
    double most = 0, tilt = 0;
    for (int i = 0; task->cup && i <= samples; i++) {
        double angle[MAX_JOINTS];
        for (int j = 0; j < JOINTS; j++)
            angle[j] = task->from[j] + (task->to[j] - task->from[j]) * i / samples;
        tilt = vec3_angle(robot_cup_pose(&task->rig->robot, angle).rotation.z, VEC3_UP);
        most = greater(most, tilt);
    }
    if (most > UPRIGHT_ENOUGH) {
        const double margin = 1.01;
        limits.wave += margin * waves_of_tilt(task, most);
        limits.residual += margin * waves_of_tilt(task, tilt);
        limits.heave += margin * (1 - cos(most));
    }
    return limits;
}

bool go_by_joints(struct planner *planner, const double to[MAX_JOINTS], double duration)
{
    struct task *task = &planner->task;
    double furthest = 0;
    for (int j = 0; j < JOINTS; j++)
        furthest = greater(furthest, fabs(to[j] - task->from[j]));
    if (furthest < NO_TURN)
        return planner_hold(planner, duration);
    memmove(task->to, to, sizeof task->to);
    return planner_move(planner, &(struct motion){plan, NULL, limits_with_tilt(task), duration});
}

bool accept_joints(struct planner *planner, const double angle[MAX_JOINTS])
{
    return accept_pose(planner, "its target, with the cup at",
                       robot_cup_pose(&planner->task.rig->robot, angle).position, REACH_OK, angle);
}

bool plan_joints(struct planner *planner, const struct step *step)
{
    double to[MAX_JOINTS];
    for (int j = 0; j < JOINTS; j++)
        to[j] = step->angles[j] + (step->relative ? planner->task.from[j] : 0);
    return accept_joints(planner, to) && go_by_joints(planner, to, step->duration);
}
