#include "plan/path.h"

#include <stdlib.h>

#include "base/error.h"
#include "math/spline.h"

enum { OUTLINE_PER_TURN = 192, PIECES_PER_TURN = 8 };

static struct path_point on_line(const struct path_shape *shape, double progress)
{
    struct vec3 way = vec3_sub(shape->to, shape->from);
    return (struct path_point){{vec3_add_scaled(shape->from, way, progress), way}};
}

static struct path_point on_loop(const struct path_shape *shape, double progress)
{
    double s = sin(shape->angle * progress), c = cos(shape->angle * progress);
    double s2 = 2 * s * c, c2 = c * c - s * s;
    struct path_point point;
    for (int order = 0; order < PATH_ORDERS; order++) {
        point.d[order] = vec3_add_scaled(
            vec3_add_scaled(vec3_scale(shape->sine, s), shape->versine, -c), shape->twice, s2);
        double next_s = shape->angle * c, next_s2 = 2 * shape->angle * c2;
        c = -shape->angle * s;
        c2 = -2 * shape->angle * s2;
        s = next_s;
        s2 = next_s2;
    }
    point.d[0] = vec3_add(point.d[0], vec3_add(shape->from, shape->versine));
    return point;
}

static struct path_point on_spline(const struct path_shape *shape, const struct vec3 *controls,
                                   double progress)
{
    const struct spline spline = {5, shape->controls - 5, 3, 1, (double *)controls};
    struct path_point point;
    for (int order = 0; order < PATH_ORDERS; order++) {
        double value[3];
        spline_at(&spline, progress, order, value);
        point.d[order] = (struct vec3){value[0], value[1], value[2]};
    }
    return point;
}

struct path_point path_at(const struct path_shape *shape, const struct vec3 *controls,
                          double progress)
{
    if (shape->kind == PATH_SPLINE)
        return on_spline(shape, controls, progress);
    return shape->kind == PATH_LOOP ? on_loop(shape, progress) : on_line(shape, progress);
}

struct path_point path_travelled(const struct path_shape *shape, const struct vec3 *controls,
                                 const double progress[PATH_ORDERS])
{
    const double v = progress[1], a = progress[2], j = progress[3];
    const double chain_rule[PATH_ORDERS][PATH_ORDERS] = {
        {1},
        {0, v},
        {0, a, v * v},
        {0, j, 3 * v * a, v * v * v},
        {0, progress[4], 3 * a * a + 4 * v * j, 6 * v * v * a, v * v * v * v}};
    struct path_point by_progress = path_at(shape, controls, progress[0]);
    struct path_point point = {{by_progress.d[0]}};
    for (int order = 1; order < PATH_ORDERS; order++)
        for (int i = 1; i <= order; i++)
            point.d[order] =
                vec3_add_scaled(point.d[order], by_progress.d[i], chain_rule[order][i]);
    return point;
}

struct path path_line(struct vec3 from, struct vec3 to)
{
    return (struct path){.shape = {.kind = PATH_LINE, .from = from, .to = to},
                         .length = vec3_length(vec3_sub(to, from)),
                         .pieces = 1};
}

/* Later turns repeat the first, so the outline is of that alone. */
static struct path looped(struct path_shape shape, double turns, int bends)
{
    shape.kind = PATH_LOOP;
    shape.angle = 2 * M_PI * turns;
    shape.to = on_loop(&shape, 1).d[0];
    double laps = greater(fabs(turns), 1);
    struct path path = {.shape = shape,
                        .outline = allocated(calloc(OUTLINE_PER_TURN + 1, sizeof *path.outline)),
                        .outline_count = OUTLINE_PER_TURN + 1,
                        .pieces = (int)ceil(fabs(turns) * bends * PIECES_PER_TURN)};
    path.outline[0] = shape.from;
    for (int i = 1; i <= OUTLINE_PER_TURN; i++) {
        path.outline[i] = on_loop(&shape, i / (laps * OUTLINE_PER_TURN)).d[0];
        path.length += laps * vec3_length(vec3_sub(path.outline[i], path.outline[i - 1]));
    }
    return path;
}

struct path path_circle(struct vec3 from, struct vec3 centre, struct vec3 normal, double turns)
{
    struct vec3 inward = vec3_sub(centre, from);
    return looped(
        (struct path_shape){.from = from, .sine = vec3_cross(inward, normal), .versine = inward},
        turns, 1);
}

struct path path_eight(struct vec3 from, struct vec3 along, struct vec3 across, double turns)
{
    return looped((struct path_shape){.from = from, .sine = along, .twice = across}, turns, 2);
}

void path_free(struct path *path)
{
    free(path->controls);
    free(path->outline);
    *path = (struct path){0};
}

double distance_from_line(struct vec3 point, struct vec3 from, struct vec3 to)
{
    struct vec3 way = vec3_sub(to, from), offset = vec3_sub(point, from);
    double share = clamp(vec3_dot(offset, way) / greater(vec3_dot(way, way), 1e-30), 0, 1);
    return vec3_length(vec3_add_scaled(offset, way, -share));
}

double path_distance(const struct path *path, struct vec3 point, double known, size_t *near)
{
    if (!path->outline)
        return distance_from_line(point, path->shape.from, path->shape.to);
    /* Looks ahead of the last place, and no further than the first leg that is near enough. */
    const size_t legs = path->outline_count - 1, first = *near;
    double least = INFINITY;
    for (size_t i = 0; i < legs && least > known; i++) {
        size_t leg = (first + i) % legs;
        double distance = distance_from_line(point, path->outline[leg], path->outline[leg + 1]);
        if (distance < least) {
            least = distance;
            *near = leg;
        }
    }
    return least;
}
