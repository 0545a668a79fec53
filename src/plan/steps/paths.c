/* The steps that carry the cup along a path, by the profile's strategy. */
#include <string.h>

#include "plan/refuse.h"
#include "plan/steps.h"

#define NO_DISTANCE 1e-7   /* m */
#define LEAST_RADIUS 1e-4  /* m */
#define LONGEST_PATH 500.0 /* m */
#define YAW_ENOUGH DEGREE  /* from what was asked, on an arm that cannot choose */
#define TABLE_GAP 0.001    /* a table that begins further off than this is first moved to, m */

static const struct {
    struct vec3 first, second;
} planes[] = {[PLANE_XY] = {{1, 0, 0}, {0, 1, 0}},
              [PLANE_XZ] = {{1, 0, 0}, {0, 0, 1}},
              [PLANE_YZ] = {{0, 1, 0}, {0, 0, 1}}};

static bool accept_point(struct planner *planner, const char *role, struct vec3 point,
                         const double *yaw, double angle[MAX_JOINTS])
{
    const struct task *task = &planner->task;
    enum reach reach = robot_solve_yaw(&task->limits.rig->robot, point, VEC3_UP, yaw, 0, angle);
    return accept_pose(task, role, point, reach, angle, planner->error);
}

static bool accept_points(struct planner *planner, const char *role, const struct vec3 *points,
                          size_t count)
{
    struct joint_state joints = planner->state.joints;
    for (size_t i = 0; i < count; i++)
        if (!accept_point(planner, role, points[i], NULL, joints.angle))
            return false;
    return true;
}

/* Walks the path with the cup upright, for what no slowing can mend and for its last joints. */
static bool survey(struct planner *planner, struct task *task)
{
    const struct robot *robot = &task->limits.rig->robot;
    const int points = 16 + 4 * task->path->pieces;
    memcpy(task->to, planner->state.joints.angle, sizeof task->to);
    for (int i = 1; i <= points; i++) {
        const double progress = (double)i / points, yaw = task->yaw + progress * task->turn;
        if (!accept_point(planner, "on its way, the point", path_at(task->path, progress).d[0],
                          task->holds_yaw ? &yaw : NULL, task->to))
            return false;
        task->near_singularity |= robot_near_singularity(robot, task->to, task->holds_yaw);
    }
    return true;
}

/* Only one round vessel may turn as it likes. Five joints leave no choice. */
static bool survey_with_yaw(struct planner *planner, struct task *task, const double *yaw)
{
    const struct robot *robot = &task->limits.rig->robot;
    task->holds_yaw =
        robot->joint_count > MIN_JOINTS && (yaw || !payload_is_round(&planner->payload));
    task->yaw = cup_yaw(planner_pose(planner).rotation);
    task->turn = yaw ? remainder(*yaw - task->yaw, 2 * M_PI) : 0;
    if (!survey(planner, task)) {
        /* The long way round may keep the wrist in its range. */
        const struct error first = *planner->error;
        task->turn -= copysign(2 * M_PI, task->turn);
        if (!yaw || !task->holds_yaw || !survey(planner, task)) {
            *planner->error = first;
            return false;
        }
    }
    const double reached = cup_yaw(robot_cup_pose(robot, task->to).rotation);
    return !yaw || fabs(remainder(*yaw - reached, 2 * M_PI)) < YAW_ENOUGH ||
           FAIL(
               planner->error, STATUS_BAD_INPUT,
               "asks for a yaw of %.1f deg, but five joints leave no choice: it is %.1f deg there. "
               "Leave `yaw` out.",
               *yaw / DEGREE, reached / DEGREE);
}

/* Every strategy starts with the cup upright, which a `joints` step may have undone. */
static bool stand_upright(struct planner *planner)
{
    const struct pose cup = planner_pose(planner);
    struct joint_state joints = planner->state.joints;
    return vec3_angle(cup.rotation.z, VEC3_UP) < UPRIGHT_ENOUGH ||
           (accept_point(planner, "its start", cup.position, NULL, joints.angle) &&
            go_by_joints(planner, joints.angle, 0));
}

static bool accept_length(struct planner *planner, double length)
{
    return length <= LONGEST_PATH ||
           FAIL(planner->error, STATUS_BAD_INPUT,
                "its path is %.0f m long, above the limit of %.0f m. Split it, or use `repeat`.",
                length, LONGEST_PATH);
}

bool go_along(struct planner *planner, const struct generator *strategy, struct path path,
              struct task task, double duration, const double *yaw)
{
    task.path = &path;
    task.duration = duration;
    bool done = accept_length(planner, path.length) && stand_upright(planner) &&
                survey_with_yaw(planner, &task, yaw);
    if (done && path.length < NO_DISTANCE && (!task.holds_yaw || fabs(task.turn) < UPRIGHT_ENOUGH))
        done = planner_hold(planner, task.duration);
    else if (done)
        done = planner_move(planner, strategy, task);
    path_free(&path);
    return done;
}

static bool follow_path(struct planner *planner, const struct step *step, struct path path)
{
    return go_along(planner, planner->strategy, path, planner->task, step->duration,
                    step->turns_cup ? &step->yaw : NULL);
}

bool go_straight(struct planner *planner, const struct generator *strategy, struct vec3 to,
                 double duration)
{
    return accept_points(planner, "its target", &to, 1) &&
           go_along(planner, strategy, path_line(planner_pose(planner).position, to), planner->task,
                    duration, NULL);
}

bool plan_move(struct planner *planner, const struct step *step)
{
    return accept_points(planner, "its target", &step->to, 1) &&
           follow_path(planner, step, path_line(planner_pose(planner).position, step->to));
}

static bool accept_outline(struct planner *planner, const struct step *step)
{
    double length = 0;
    for (size_t i = 1; i < step->point_count; i++)
        length += vec3_length(vec3_sub(step->points[i], step->points[i - 1]));
    if (step->point_count == 0)
        return FAIL(planner->error, STATUS_BAD_INPUT, "has no points. Give at least one.");
    return accept_points(planner, "its point", step->points, step->point_count) &&
           accept_length(planner, length);
}

bool plan_via(struct planner *planner, const struct step *step)
{
    return accept_outline(planner, step) &&
           follow_path(planner, step,
                       path_through(planner_pose(planner).position, step->points, step->point_count,
                                    planner->task.limits.of.corridor));
}

bool plan_table(struct planner *planner, const struct step *step)
{
    if (!accept_outline(planner, step))
        return false;
    bool there = vec3_length(vec3_sub(step->points[0], planner_pose(planner).position)) < TABLE_GAP;
    if (!there && !go_straight(planner, planner->strategy, step->points[0], 0))
        return false;
    return follow_path(planner, step,
                       path_along(planner_pose(planner).position, step->points, step->point_count,
                                  planner->task.limits.of.corridor));
}

static bool go_to_circle(struct planner *planner, const struct step *step, struct vec3 normal)
{
    struct vec3 out = vec3_across(vec3_sub(planner_pose(planner).position, step->centre), normal);
    out = vec3_length(out) < LEAST_RADIUS ? planes[step->plane].first : vec3_unit(out);
    return go_straight(planner, planner->strategy, vec3_add_scaled(step->centre, out, step->radius),
                       0);
}

bool plan_circle(struct planner *planner, const struct step *step)
{
    struct vec3 normal = vec3_cross(planes[step->plane].first, planes[step->plane].second);
    if (step->radius > 0 && !go_to_circle(planner, step, normal))
        return false;
    struct vec3 from = planner_pose(planner).position;
    struct vec3 inward = vec3_sub(step->centre, from);
    double off_plane = fabs(vec3_dot(inward, normal));
    if (off_plane > 0.001)
        return FAIL(planner->error, STATUS_BAD_INPUT,
                    "its centre is %.0f mm out of the plane through the cup, which is at [%.3f, "
                    "%.3f, %.3f]. Move the centre, or give a `radius` or another `plane`.",
                    1000 * off_plane, from.x, from.y, from.z);
    inward = vec3_across(inward, normal);
    if (vec3_length(inward) < LEAST_RADIUS)
        return FAIL(planner->error, STATUS_BAD_INPUT,
                    "its centre is where the cup is. The circle passes through the cup, so give "
                    "a `radius`, or move the cup to its edge first.");
    const struct loop_shape circle = {.sine = vec3_cross(inward, normal), .versine = inward};
    return follow_path(planner, step, path_loop(from, circle, step->turns));
}

bool plan_eight(struct planner *planner, const struct step *step)
{
    struct vec3 first = vec3_scale(planes[step->plane].first, step->size[0] / 2);
    struct vec3 second = vec3_scale(planes[step->plane].second, step->size[1] / 2);
    bool along_first = step->size[0] >= step->size[1];
    const struct loop_shape eight = {.sine = along_first ? first : second,
                                     .twice = along_first ? second : first};
    return follow_path(planner, step,
                       path_loop(planner_pose(planner).position, eight, step->turns));
}
