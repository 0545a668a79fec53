/* The step that goes by any clear way. */
#include "plan/check.h"
#include "plan/refuse.h"
#include "plan/router.h"
#include "plan/steps.h"
#include "plan/strategy.h"

/* Room for the cup to tilt and round the corners, m. A narrower way is a slower one. */
static const double margins[] = {0.02, 0.008, 0.002};

#define WAY_CORRIDOR 0.05 /* the limits keep the cup clear, so it may stray this far, m */

static bool go_by_route(struct planner *planner, const struct generator *strategy,
                        const struct route *route, struct vec3 to, double margin, double duration)
{
    struct task task = planner->task;
    struct vec3 points[ROUTE_CORNERS];
    for (int i = 0; i < route->count; i++)
        points[i] = robot_cup_pose(&task.limits.rig->robot, route->corners[i]).position;
    points[route->count - 1] = to;
    task.limits.of.corridor = greater(task.limits.of.corridor, WAY_CORRIDOR);
    return go_along(planner, strategy,
                    path_through(planner_pose(planner).position, points, route->count, margin),
                    task, duration, NULL);
}

bool go_clear(struct planner *planner, const struct generator *strategy, struct vec3 to,
              double duration)
{
    const struct task *task = &planner->task;
    const struct robot *robot = &task->limits.rig->robot;
    const double yaw = cup_yaw(planner_pose(planner).rotation);
    struct joint_state end = planner->state.joints;
    struct route_request request = {&task->limits,
                                    planner->state.joints.angle,
                                    end.angle,
                                    .upright = true,
                                    .holds_yaw = !payload_is_round(&planner->payload),
                                    .cancel = task->cancel};
    const enum reach reach =
        robot_solve_yaw(robot, to, VEC3_UP, request.holds_yaw ? &yaw : NULL, 0, end.angle);
    if (!accept_pose(task, "its target", to, reach, end.angle, planner->error))
        return false;
    /* A timed step takes any way that it can, so its refusal is that of the quickest. */
    struct error refusal = {0};
    double quickest = INFINITY;
    for (size_t i = 0; i < COUNT_OF(margins) && refuse_if_cancelled(planner); i++) {
        struct route route;
        request.margin = margins[i];
        request.brief = i + 1 < COUNT_OF(margins);
        if (!route_find(&request, &route))
            continue;
        planner->offered = 0;
        if (go_by_route(planner, strategy, &route, to, request.margin, duration))
            return true;
        const double offered = planner->offered > 0 ? planner->offered : INFINITY;
        refusal = offered <= quickest ? *planner->error : refusal;
        quickest = lesser(quickest, offered);
    }
    if (task_cancelled(task))
        return false;
    if (refusal.text[0]) {
        *planner->error = refusal;
        return false;
    }
    if (go_straight(planner, strategy, to, duration))
        return true;
    error_prefix(planner->error, "there is no clear way to [%.3f, %.3f, %.3f]. Going straight, ",
                 to.x, to.y, to.z);
    return false;
}

bool plan_go(struct planner *planner, const struct step *step)
{
    const bool empty = !planner->task.limits.payload;
    return go_clear(planner, empty ? &level_strategy : planner->strategy, step->to, step->duration);
}
