/* Fits a B-spline to the lines between points, with as few spans as keep it near them. */
#include <stdlib.h>

#include "base/error.h"
#include "math/spline.h"
#include "plan/path.h"

#define PINNED 1e6       /* weight of a point that the curve must pass through */
#define STIFFNESS 1e-3   /* weight against bending, which decides where samples are sparse */
#define SLOWING_TURN 0.1 /* a curve of this radius and tighter slows the progress, m */

enum { WINDOW = 4 /* samples each way, over which a corner is felt */ };

struct sample {
    struct vec3 point;
    double progress, weight;
};

struct fit {
    double tolerance; /* m */
    double spacing;   /* of the samples, m */
    double weight;    /* of the given points */
    struct sample *samples;
    size_t count;
};

/* Drops points nearer than `gap` to the one before, but ends on the last. */
static void set_outline(struct path *path, struct vec3 from, const struct vec3 *points,
                        size_t count, double gap)
{
    path->outline = allocated(calloc(count + 1, sizeof *path->outline));
    path->outline[0] = from;
    size_t kept = 1;
    for (size_t i = 0; i < count; i++)
        if (vec3_length(vec3_sub(points[i], path->outline[kept - 1])) > gap)
            path->outline[kept++] = points[i];
    path->outline_count = kept > 1 ? kept : 2;
    path->outline[path->outline_count - 1] = points[count - 1];
    for (size_t i = 1; i < path->outline_count; i++)
        path->length += vec3_length(vec3_sub(path->outline[i], path->outline[i - 1]));
}

static void take_samples(struct fit *fit, const struct path *path)
{
    size_t room = (size_t)(path->length / fit->spacing) + path->outline_count + 1;
    fit->samples = allocated(calloc(room, sizeof *fit->samples));
    fit->samples[fit->count++] = (struct sample){path->outline[0], .weight = PINNED};
    for (size_t leg = 1; leg < path->outline_count; leg++) {
        struct vec3 from = path->outline[leg - 1], way = vec3_sub(path->outline[leg], from);
        long parts = lround(greater(vec3_length(way) / fit->spacing, 1));
        for (long i = 1; i <= parts; i++)
            fit->samples[fit->count++] =
                (struct sample){vec3_add_scaled(from, way, (double)i / (double)parts),
                                .weight = i == parts ? fit->weight : 1};
    }
    fit->samples[fit->count - 1].weight = PINNED;
}

/* For a given sideways acceleration, speed goes as the root of the radius. */
static void spread_progress(struct fit *fit)
{
    struct sample *s = fit->samples;
    for (size_t i = 1; i < fit->count; i++) {
        struct vec3 before = vec3_sub(s[i].point, s[i > WINDOW ? i - WINDOW : 0].point);
        struct vec3 after = vec3_sub(s[i + WINDOW < fit->count ? i + WINDOW : i].point, s[i].point);
        double curvature = vec3_angle(before, after) / (WINDOW * fit->spacing);
        double distance = vec3_length(vec3_sub(s[i].point, s[i - 1].point));
        s[i].progress = s[i - 1].progress + distance * sqrt(1 + curvature * SLOWING_TURN);
    }
    for (size_t i = 1; i < fit->count; i++)
        s[i].progress /= s[fit->count - 1].progress;
}

static bool solve_controls(const struct fit *fit, int spans, struct path *path)
{
    /* Measured in spans, so that the stiffness means the same for any number of them. */
    struct spline_fit equations = spline_fit_begin((struct spline){5, spans, 3, spans, NULL});
    for (const struct sample *s = fit->samples; s < fit->samples + fit->count; s++)
        spline_fit_add(&equations, s->progress * spans, 0,
                       (double[]){s->point.x, s->point.y, s->point.z}, s->weight);
    for (int span = 0; span < spans; span++)
        for (int i = 0; i < 3; i++)
            spline_fit_add(&equations, span + 0.499 * i, 2 + i, NULL, STIFFNESS);
    path->shape.controls = spline_points(&equations.shape);
    free(path->controls);
    path->controls = allocated(calloc(path->shape.controls, sizeof *path->controls));
    const bool solved = spline_fit_solve(&equations, 0, (double *)path->controls);
    spline_fit_free(&equations);
    return solved;
}

/* Shears the curve by the trifle that puts its ends exactly in place. */
static void pin_ends(struct path *path)
{
    const struct path_shape *shape = &path->shape;
    struct vec3 first = vec3_sub(shape->from, path_at(shape, path->controls, 0).d[0]);
    struct vec3 last = vec3_sub(shape->to, path_at(shape, path->controls, 1).d[0]);
    for (int i = 0; i < shape->controls; i++) {
        double progress = (i - 2.0) / (shape->controls - 5);
        path->controls[i] =
            vec3_add_scaled(vec3_add(path->controls[i], first), vec3_sub(last, first), progress);
    }
}

static bool is_near(const struct fit *fit, const struct path *path)
{
    size_t near = 0;
    for (const struct sample *s = fit->samples; s < fit->samples + fit->count; s++) {
        struct vec3 point = path_at(&path->shape, path->controls, s->progress).d[0];
        /* It may run ahead or behind, but not so far that it leaves a part out. */
        double miss = vec3_length(vec3_sub(point, s->point));
        if (miss > (s->weight == PINNED ? 0.002 : 4) * fit->tolerance ||
            path_distance(path, point, fit->tolerance, &near) > fit->tolerance)
            return false;
    }
    return true;
}

static struct path fitted(struct fit fit, struct vec3 from, const struct vec3 *points, size_t count,
                          double gap)
{
    struct path path = {.shape = {.kind = PATH_SPLINE, .from = from, .to = points[count - 1]}};
    set_outline(&path, from, points, count, gap);
    if (path.outline_count == 2) {
        path_free(&path);
        return path_line(from, points[count - 1]);
    }
    take_samples(&fit, &path);
    spread_progress(&fit);
    for (int spans = 1;; spans += 1 + spans / 4) {
        const bool solved = solve_controls(&fit, spans, &path);
        pin_ends(&path);
        path.pieces = spans;
        if ((solved && is_near(&fit, &path)) || (size_t)spans > 2 * fit.count)
            break;
    }
    free(fit.samples);
    return path;
}

struct path path_through(struct vec3 from, const struct vec3 *points, size_t count, double corridor)
{
    const struct fit fit = {corridor / 2, lesser(corridor, 0.04) / 8, .weight = PINNED};
    return fitted(fit, from, points, count, 1e-6);
}

struct path path_along(struct vec3 from, const struct vec3 *points, size_t count, double corridor)
{
    const double scale = lesser(corridor, 0.02);
    return fitted((struct fit){scale / 16, scale / 8, .weight = 1}, from, points, count, scale / 8);
}
