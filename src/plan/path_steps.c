/* The steps that carry the cup along a path, by the profile's strategy. */
#include <string.h>

#include "plan/refuse.h"
#include "plan/steps.h"

#define NO_DISTANCE 1e-7   /* m */
#define LEAST_RADIUS 1e-4  /* m */
#define LONGEST_PATH 500.0 /* m */
#define TABLE_GAP 0.001    /* a table that begins further off than this is first moved to, m */

static const struct {
    struct vec3 first, second;
} planes[] = {[PLANE_XY] = {{1, 0, 0}, {0, 1, 0}},
              [PLANE_XZ] = {{1, 0, 0}, {0, 0, 1}},
              [PLANE_YZ] = {{0, 1, 0}, {0, 0, 1}}};

static bool accept_point(struct planner *planner, const char *role, struct vec3 point,
                         double angle[MAX_JOINTS])
{
    enum reach reach = robot_solve(&planner->task.rig->robot, point, VEC3_UP, 0, angle);
    return accept_pose(planner, role, point, reach, angle);
}

static bool accept_points(struct planner *planner, const char *role, const struct vec3 *points,
                          size_t count)
{
    double angle[MAX_JOINTS];
    memcpy(angle, planner->task.from, sizeof angle);
    for (size_t i = 0; i < count; i++)
        if (!accept_point(planner, role, points[i], angle))
            return false;
    return true;
}

/* Walks the path with the cup upright, for what no slowing can mend, and for the joints at its end.
 */
static bool survey(struct planner *planner, const struct path *path)
{
    struct task *task = &planner->task;
    const int points = 16 + 4 * path->pieces;
    memcpy(task->to, task->from, sizeof task->to);
    for (int i = 1; i <= points; i++) {
        struct vec3 point = path_at(&path->shape, path->controls, (double)i / points).d[0];
        if (!accept_point(planner, "on its way, the point", point, task->to))
            return false;
    }
    return true;
}

/* Every strategy starts with the cup upright, which a `joints` step may have undone. */
static bool stand_upright(struct planner *planner)
{
    struct pose cup = planner_pose(planner);
    if (vec3_angle(cup.rotation.z, VEC3_UP) < UPRIGHT_ENOUGH)
        return true;
    double angle[MAX_JOINTS];
    memcpy(angle, planner->task.from, sizeof angle);
    return accept_point(planner, "its start", cup.position, angle) &&
           go_by_joints(planner, angle, 0);
}

static bool accept_length(struct planner *planner, double length)
{
    return length <= LONGEST_PATH ||
           FAIL(planner->error, STATUS_BAD_INPUT,
                "its path is %.0f m long, above the limit of %.0f m. Split it, or use `repeat`.",
                length, LONGEST_PATH);
}

/* Takes over the path. */
static bool go_along(struct planner *planner, const struct strategy *strategy, struct path path,
                     double duration)
{
    const struct motion motion = {strategy->plan, &path, planner->task.limits, duration};
    bool done = path.length < NO_DISTANCE
                    ? planner_hold(planner, duration)
                    : accept_length(planner, path.length) && stand_upright(planner) &&
                          survey(planner, &path) && planner_move(planner, &motion);
    path_free(&path);
    return done;
}

bool go_straight(struct planner *planner, const struct strategy *strategy, struct vec3 to,
                 double duration)
{
    return accept_points(planner, "its target", &to, 1) && stand_upright(planner) &&
           go_along(planner, strategy, path_line(planner_pose(planner).position, to), duration);
}

bool plan_move(struct planner *planner, const struct step *step)
{
    return go_straight(planner, planner->strategy, step->to, step->duration);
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
           go_along(planner, planner->strategy,
                    path_through(planner_pose(planner).position, step->points, step->point_count,
                                 planner->task.limits.corridor),
                    step->duration);
}

bool plan_table(struct planner *planner, const struct step *step)
{
    if (!accept_outline(planner, step))
        return false;
    bool there = vec3_length(vec3_sub(step->points[0], planner_pose(planner).position)) < TABLE_GAP;
    if (!there && !go_straight(planner, planner->strategy, step->points[0], 0))
        return false;
    planner->part = PARTS_MAX - 1; /* the same in each run of a repeat, whatever came before it */
    return go_along(planner, planner->strategy,
                    path_along(planner_pose(planner).position, step->points, step->point_count,
                               planner->task.limits.corridor),
                    step->duration);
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
    planner->part = step->radius > 0 ? PARTS_MAX - 1 : 0; /* as for a table */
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
    return go_along(planner, planner->strategy,
                    path_circle(from, vec3_add(from, inward), normal, step->turns), step->duration);
}

bool plan_eight(struct planner *planner, const struct step *step)
{
    struct vec3 first = vec3_scale(planes[step->plane].first, step->size[0] / 2);
    struct vec3 second = vec3_scale(planes[step->plane].second, step->size[1] / 2);
    bool along_first = step->size[0] >= step->size[1];
    return go_along(planner, planner->strategy,
                    path_eight(planner_pose(planner).position, along_first ? first : second,
                               along_first ? second : first, step->turns),
                    step->duration);
}
