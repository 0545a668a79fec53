/* The motions between trials: to a profile's start, and between the park and ready poses. */
#include "plan/check.h"
#include "plan/refuse.h"
#include "plan/steps.h"
#include "plan/strategy.h"

#define APPROACH_RESIDUAL 0.1 /* of the profile's limit */
#define SOFT_SLOWDOWN 1.5     /* for an approach on a soft arm, which is not simulated first */
#define EMPTY_SLOWDOWN 3.0    /* for an empty arm, which may have a hand near it */
#define APPROACH_RISK 0.2     /* the most that its own wave adds, whatever the profile allows */
#define MOST_RISK 0.5         /* that an approach may come to, unless it starts with more */

/* A way from the present pose to `to`. */
typedef bool route(struct planner *planner, const double to[MAX_JOINTS], unsigned variant);

static struct plan *plan_route(const struct plan_request *request, const double from[MAX_JOINTS],
                               const double to[MAX_JOINTS], route *way, unsigned variant,
                               struct error *error)
{
    struct planner *planner = planner_begin(request, from, 1, error);
    planner->plan.steps[0].kind = STEP_JOINTS;
    return planner_end(planner, way(planner, to, variant));
}

/* Joint space never leaves the arm's reach, and brings a tilted or sagging arm home as it goes. */
static bool approach(struct planner *planner, const double to[MAX_JOINTS], unsigned variant)
{
    const struct robot *robot = &planner->task.limits.rig->robot;
    const double freeboard = payload_freeboard(&planner->payload);
    struct plan_limits *limits = &planner->task.limits.of;
    limits->wave = lesser(limits->wave, APPROACH_RISK * freeboard);
    limits->residual = APPROACH_RESIDUAL * lesser(limits->residual, limits->wave);
    double shown =
        payload_tilt_wave(&planner->payload, vec3_angle(planner_pose(planner).rotation.z, VEC3_UP));
    double allowed = greater(MOST_RISK * freeboard, 1.02 * shown + limits->wave);
    bool arrived =
        variant == 1 ? go_straight(planner, &shaped_strategy, robot_cup_pose(robot, to).position, 0)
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
    struct plan *plan = plan_route(&gentle, from, to, approach, 0, error);
    for (unsigned variant = 1; !plan && variant < 3; variant++)
        plan = plan_route(&gentle, from, to, approach, variant, &(struct error){0});
    if (!plan)
        error_prefix(error, "%s: the way to its start: ", request->profile->file);
    return plan;
}

/* The joints of the mask go first, and then the rest. */
static bool in_two_parts(struct planner *planner, const double to[MAX_JOINTS], unsigned first)
{
    const struct task *task = &planner->task;
    const double *from = planner->state.joints.angle;
    double between[MAX_JOINTS] = {0};
    for (int j = 0; j < task->limits.rig->robot.joint_count; j++)
        between[j] = first >> j & 1 ? to[j] : from[j];
    const double ends =
        greater(check_pose(task, from).of[LIMIT_TABLE], check_pose(task, to).of[LIMIT_TABLE]);
    return check_pose(task, between).of[LIMIT_TABLE] <= greater(ends, 1) &&
           go_by_joints(planner, between, 0) && go_by_joints(planner, to, 0);
}

struct plan *plan_joint_move(const struct rig *rig, const double from[MAX_JOINTS],
                             const double to[MAX_JOINTS], struct error *error)
{
    const struct plan_request request = {.rig = rig, .slowdown = &(double){EMPTY_SLOWDOWN}};
    const unsigned all = robot_all_joints(&rig->robot);
    struct plan *plan = plan_route(&request, from, to, in_two_parts, all, error);
    for (unsigned first = 1; !plan && first < all; first++)
        plan = plan_route(&request, from, to, in_two_parts, first, &(struct error){0});
    if (!plan)
        error_prefix(error, "the move to that pose ");
    return plan;
}
