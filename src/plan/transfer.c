/* The motions between trials: to a profile's start, and between the park and ready poses. */
#include "plan/check.h"
#include "plan/refuse.h"
#include "plan/router.h"
#include "plan/steps.h"
#include "plan/strategy.h"

#define APPROACH_RESIDUAL 0.1 /* of the profile's limit */
#define SOFT_SLOWDOWN 1.5     /* for an approach on a soft arm, which is not simulated first */
#define EMPTY_SLOWDOWN 3.0    /* for an empty arm, which may have a hand near it */
#define APPROACH_RISK 0.2     /* the most that its own wave adds, whatever the profile allows */
#define MOST_RISK 0.5         /* that an approach may come to, unless it starts with more */
#define EMPTY_MARGIN 0.02     /* that an empty arm keeps from the scene on a detour, if it can, m */

enum { VARIANTS = 3 };

/* A way from the present pose to `to`. */
typedef bool way(struct planner *planner, const double to[MAX_JOINTS], int variant);

/* The first of the variants that can be planned; else the first one's error. */
static struct plan *plan_first(const struct plan_request *request, const double from[MAX_JOINTS],
                               const double to[MAX_JOINTS], way *go, struct error *error)
{
    struct plan *plan = NULL;
    for (int variant = 0; !plan && variant < VARIANTS; variant++) {
        struct error unused;
        struct planner *planner = planner_begin(request, from, 1, variant ? &unused : error);
        planner->plan.steps[0].kind = STEP_JOINTS;
        plan = planner_end(planner, go(planner, to, variant));
    }
    return plan;
}

/* Joint space never leaves the arm's reach, and brings a tilted or sagging arm home as it goes. */
static bool approach(struct planner *planner, const double to[MAX_JOINTS], int variant)
{
    const struct robot *robot = &planner->task.limits.rig->robot;
    const double freeboard = payload_freeboard(&planner->payload);
    struct plan_limits *limits = &planner->task.limits.of;
    limits->wave = lesser(limits->wave, APPROACH_RISK * freeboard);
    limits->residual = APPROACH_RESIDUAL * lesser(limits->residual, limits->wave);
    double shown = payload_tilt_wave(&planner->payload, planner_tilt(planner));
    double allowed = greater(MOST_RISK * freeboard, 1.02 * shown + limits->wave);
    bool arrived = variant == 1
                       ? go_clear(planner, &shaped_strategy, robot_cup_pose(robot, to).position, 0)
                       : variant == 0 || go_by_joints(planner, planner->task.limits.rig->ready, 0);
    if (!arrived || !go_by_joints(planner, to, 0))
        return false;
    return planner->plan.summary.wave <= allowed ||
           FAIL(planner->error, STATUS_BAD_INPUT, "it would tilt the cup too far on the way.");
}

struct plan *plan_approach(const struct plan_request *request, const double from[MAX_JOINTS],
                           struct error *error)
{
    double to[MAX_JOINTS];
    if (!start_joints(request, to, error))
        return NULL;
    const struct plan_request gentle = {.rig = request->rig,
                                        .profile = request->profile,
                                        .cancel = request->cancel,
                                        .slowdown =
                                            &(double){request->rig->exact ? 1 : SOFT_SLOWDOWN}};
    struct plan *plan = plan_first(&gentle, from, to, approach, error);
    if (!plan)
        error_prefix(error, "%s: the way to its start: ", request->profile->file);
    return plan;
}

/* Straight, or by a wide detour, or a narrow one. Folded, it may touch itself and the table. */
static bool move_empty(struct planner *planner, const double to[MAX_JOINTS], int variant)
{
    const struct limits *limits = &planner->task.limits;
    const struct usage there = check_pose(&planner->task, to);
    if (there.of[LIMIT_OBSTACLE] > 1)
        return FAIL(planner->error, STATUS_BAD_INPUT, "cannot end there: %s. Move one of them.",
                    usage_describe(&there, limits, LIMIT_BIT(LIMIT_OBSTACLE)).text);
    const struct route_request request = {limits, planner->state.joints.angle, to,
                                          .margin =
                                              variant == 1 ? EMPTY_MARGIN : EMPTY_MARGIN / 10};
    struct route route = {.count = 1};
    bool clear = variant == 0 || route_find(&request, &route);
    /* The route may be as low as the start on any of its legs, and not only on the first. */
    limits_allow(&planner->task.limits, planner->state.joints.angle);
    for (int i = 0; clear && i < route.count; i++)
        clear = go_by_joints(planner, i + 1 < route.count ? route.corners[i] : to, 0);
    return clear;
}

struct plan *plan_joint_move(const struct rig *rig, const double from[MAX_JOINTS],
                             const double to[MAX_JOINTS], struct error *error)
{
    const struct plan_request request = {.rig = rig, .slowdown = &(double){EMPTY_SLOWDOWN}};
    struct plan *plan = plan_first(&request, from, to, move_empty, error);
    if (!plan)
        error_prefix(error, "the move to that pose ");
    return plan;
}
