#include "plan/path.h"

#include <stdlib.h>

#include "base/error.h"
#include "math/polyline.h"

#define TIGHT_BEND 0.1 /* a curve of this radius and tighter slows the progress, m */

enum { OUTLINE_PER_TURN = 192, PIECES_PER_TURN = 8 };

static struct path_point on_loop(const struct path *path, double progress)
{
    double s = sin(path->angle * progress), c = cos(path->angle * progress);
    double s2 = 2 * s * c, c2 = c * c - s * s;
    struct path_point point;
    for (int order = 0; order < PATH_ORDERS; order++) {
        point.d[order] =
            vec3_add_scaled(vec3_add_scaled(vec3_scale(path->loop.sine, s), path->loop.versine, -c),
                            path->loop.twice, s2);
        double next_s = path->angle * c, next_s2 = 2 * path->angle * c2;
        c = -path->angle * s;
        c2 = -2 * path->angle * s2;
        s = next_s;
        s2 = next_s2;
    }
    point.d[0] = vec3_add(point.d[0], vec3_add(path->from, path->loop.versine));
    return point;
}

struct path_point path_at(const struct path *path, double progress)
{
    if (path->kind == PATH_LOOP)
        return on_loop(path, progress);
    const struct vec3 way = vec3_sub(path->to, path->from);
    struct path_point point = {{vec3_add_scaled(path->from, way, progress), way}};
    if (path->kind == PATH_SPLINE)
        spline_in_space(&path->spline, progress, PATH_ORDERS, point.d);
    return point;
}

struct path_point path_travelled(const struct path *path, const double progress[PATH_ORDERS])
{
    const double v = progress[1], a = progress[2], j = progress[3];
    const double chain_rule[PATH_ORDERS][PATH_ORDERS] = {
        {1},
        {0, v},
        {0, a, v * v},
        {0, j, 3 * v * a, v * v * v},
        {0, progress[4], 3 * a * a + 4 * v * j, 6 * v * v * a, v * v * v * v}};
    struct path_point by_progress = path_at(path, progress[0]);
    struct path_point point = {{by_progress.d[0]}};
    for (int order = 1; order < PATH_ORDERS; order++)
        for (int i = 1; i <= order; i++)
            point.d[order] =
                vec3_add_scaled(point.d[order], by_progress.d[i], chain_rule[order][i]);
    return point;
}

struct joint_state joints_travelled(const struct spline *path, const double progress[ORDERS],
                                    double jerk[MAX_JOINTS])
{
    const double v = progress[1], a = progress[2];
    struct joint_state joints = joints_on_spline(path, progress[0]);
    if (jerk)
        spline_at(path, progress[0], 3, jerk);
    for (int j = 0; j < path->width; j++) {
        if (jerk)
            jerk[j] =
                jerk[j] * v * v * v + joints.accel[j] * 3 * v * a + joints.speed[j] * progress[3];
        joints.accel[j] = joints.accel[j] * v * v + joints.speed[j] * a;
        joints.speed[j] *= v;
    }
    return joints;
}

struct path path_line(struct vec3 from, struct vec3 to)
{
    return (struct path){PATH_LINE, from, to, .length = vec3_length(vec3_sub(to, from)),
                         .pieces = 1};
}

static double outline_length(const struct path *path)
{
    double length = 0;
    for (size_t i = 1; i < path->outline_count; i++)
        length += vec3_length(vec3_sub(path->outline[i], path->outline[i - 1]));
    return length;
}

/* Later turns repeat the first, so the outline is of that alone. */
struct path path_loop(struct vec3 from, struct loop_shape loop, double turns)
{
    struct path path = {PATH_LOOP, from, .loop = loop};
    const int bends = vec3_length(loop.twice) > 0 ? 2 : 1;
    const double laps = greater(fabs(turns), 1);
    path.angle = 2 * M_PI * turns;
    path.to = on_loop(&path, 1).d[0];
    path.pieces = (int)ceil(fabs(turns) * bends * PIECES_PER_TURN);
    path.outline_count = OUTLINE_PER_TURN + 1;
    path.outline = allocated(calloc(path.outline_count, sizeof *path.outline));
    for (int i = 0; i <= OUTLINE_PER_TURN; i++)
        path.outline[i] = on_loop(&path, i / (laps * OUTLINE_PER_TURN)).d[0];
    path.length = laps * outline_length(&path);
    return path;
}

/* Drops points nearer than `gap` to the one before, but ends on the last. */
static struct path fitted(struct polyline line, struct vec3 from, const struct vec3 *points,
                          size_t count, double gap)
{
    struct path path = {PATH_SPLINE, from, points[count - 1], .outline_count = 1,
                        .outline = allocated(calloc(count + 1, sizeof *path.outline))};
    path.outline[0] = from;
    for (size_t i = 0; i < count; i++)
        if (vec3_length(vec3_sub(points[i], path.outline[path.outline_count - 1])) > gap)
            path.outline[path.outline_count++] = points[i];
    if (path.outline_count <= 2) {
        free(path.outline);
        return path_line(from, path.to);
    }
    path.outline[path.outline_count - 1] = path.to;
    path.length = outline_length(&path);
    line.points = (const double *)path.outline;
    line.count = path.outline_count;
    line.width = 3;
    line.tight = TIGHT_BEND;
    path.spline = polyline_smooth(&line);
    path.pieces = path.spline.spans;
    return path;
}

struct path path_through(struct vec3 from, const struct vec3 *points, size_t count, double corridor)
{
    const struct polyline line = {
        .tolerance = corridor / 2, .spacing = lesser(corridor, 0.04) / 8, .through = true};
    return fitted(line, from, points, count, 1e-6);
}

struct path path_along(struct vec3 from, const struct vec3 *points, size_t count, double corridor)
{
    const double spacing = lesser(corridor, 0.02) / 8;
    return fitted((struct polyline){.tolerance = spacing / 2, .spacing = spacing}, from, points,
                  count, spacing);
}

void path_free(struct path *path)
{
    free(path->spline.points);
    free(path->outline);
    *path = (struct path){0};
}

struct chord path_nearest(const struct path *path, struct vec3 point, double known, size_t *near)
{
    if (!path->outline)
        return (struct chord){path->from, path->to};
    /* Looks ahead of the last place, and no further than the first leg that is near enough. */
    const size_t legs = path->outline_count - 1, first = *near;
    double least = INFINITY;
    for (size_t i = 0; i < legs && least > known; i++) {
        const size_t leg = (first + i) % legs;
        const double distance =
            vec3_length(vec3_off_line(path->outline[leg], path->outline[leg + 1], point));
        if (distance < least) {
            least = distance;
            *near = leg;
        }
    }
    return (struct chord){path->outline[*near], path->outline[*near + 1]};
}
