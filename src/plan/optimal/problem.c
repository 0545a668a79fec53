/* The samples of a curve, and the piece of the path that each must stay near. */
#include <stdlib.h>

#include "base/error.h"
#include "plan/optimal/optimal.h"

/* From one sample to the next, progress may rise by this many times its mean. */
#define FASTEST_PROGRESS 4.0

static struct affine affine_create(int count, int width)
{
    return (struct affine){allocated(calloc(count, sizeof(double))),
                           allocated(calloc(count, sizeof(double))),
                           allocated(malloc(count * width * sizeof(float)))};
}

static void affine_free(struct affine *affine)
{
    free(affine->value);
    free(affine->by_stretch);
    free(affine->by_unknown);
}

void optimal_problem_resample(struct problem *problem, double swing)
{
    const struct curve *curve = &problem->curve;
    double wanted =
        liquid_frequency(problem->task->model, 0) * curve->duration / curve->spans / swing;
    int per_span = (int)clamp(ceil(wanted), 2, MOST_PER_SPAN), count = per_span * curve->spans;
    if (per_span == problem->per_span)
        return;
    struct sample *samples = allocated(calloc(count, sizeof *samples));
    for (int i = 0; i < count && problem->samples; i++)
        samples[i].progress = problem->samples[i * problem->count / count].progress;
    free(problem->samples);
    problem->samples = samples;
    problem->per_span = per_span;
    problem->count = count;
    for (int pitch = 0; pitch < PITCHES; pitch++) {
        affine_free(&problem->walls[pitch]);
        problem->walls[pitch] = affine_create(count * WALL_PARTS, problem->width);
    }
}

static struct path_point point_at(const struct path *path, double progress)
{
    return path_at(&path->shape, path->controls, clamp(progress, 0, 1));
}

static double stride_at(const struct problem *problem, int sample)
{
    return vec3_length(vec3_sub(position_in(problem->samples[sample].value),
                                position_in(problem->samples[sample - 1].value)));
}

/* For a curve that keeps close to the path: each sample is as far along one as along the other. */
static void follow_path(struct problem *problem)
{
    const struct path *path = problem->task->path;
    double whole = 0, ahead = 0, progress = 0, step = 0.25 / problem->count;
    for (int i = 1; i < problem->count; i++)
        whole += stride_at(problem, i);
    for (int i = 1; i < problem->count; i++) {
        ahead += stride_at(problem, i) * path->length / whole;
        while (ahead > 0 && progress < 1) {
            ahead -= step * vec3_length(point_at(path, progress + step / 2).d[1]);
            progress += step;
        }
        problem->samples[i].progress = progress;
    }
}

void optimal_problem_init(struct problem *problem, const struct task *task,
                          const struct curve *curve, double swing)
{
    int width = (curve_unknowns(curve) + LANES - 1) / LANES * LANES;
    *problem = (struct problem){.task = task, .curve = *curve, .width = width};
    for (int pitch = 0; pitch < PITCHES; pitch++)
        problem->left[pitch] = affine_create(LIQUID_PARTS, width);
    optimal_problem_resample(problem, swing);
    if (task->path->shape.kind != PATH_LINE) {
        optimal_arm_values(problem);
        follow_path(problem);
    }
}

void optimal_problem_free(struct problem *problem)
{
    for (int pitch = 0; pitch < PITCHES; pitch++) {
        affine_free(&problem->walls[pitch]);
        affine_free(&problem->left[pitch]);
    }
    free(problem->samples);
}

/*
 * Moves each sample's progress towards its nearest point of the path. Progress may neither leap nor
 * run back, so that no part of the path, such as the tip of a hairpin, is left out.
 */
static void slide_along_path(struct problem *problem)
{
    const struct path *path = problem->task->path;
    const double most = FASTEST_PROGRESS / problem->count;
    for (int i = 0; i < problem->count; i++) {
        struct sample *sample = &problem->samples[i];
        for (int pass = 0; pass < 3; pass++) {
            struct path_point point = point_at(path, sample->progress);
            double ahead = vec3_dot(vec3_sub(position_in(sample->value), point.d[0]), point.d[1]);
            sample->progress +=
                clamp(ahead / greater(vec3_dot(point.d[1], point.d[1]), 1e-30), -most, most);
        }
    }
    double *forward = allocated(calloc(problem->count, sizeof *forward)), last = 0, next = 1;
    for (int i = 0; i < problem->count; i++)
        last = forward[i] = clamp(problem->samples[i].progress, last, lesser(last + most, 1));
    for (int i = problem->count - 1; i >= 0; i--) {
        next = clamp(problem->samples[i].progress, greater(next - most, 0), next);
        problem->samples[i].progress = (forward[i] + next) / 2;
    }
    free(forward);
}

/* A chord about this point, short enough to stand for the path. */
static struct lane lane_at(const struct task *task, double progress)
{
    const struct path *path = task->path;
    struct vec3 middle = point_at(path, progress).d[0], from, to;
    double reach = lesser(task->limits.corridor / path->length, 0.5 / path->pieces);
    do {
        from = point_at(path, progress - reach).d[0];
        to = point_at(path, progress + reach).d[0];
        reach *= 0.7;
    } while (distance_from_line(middle, from, to) > 0.01 * task->limits.corridor);
    return (struct lane){from, vec3_sub(to, from)};
}

void optimal_problem_evaluate(struct problem *problem)
{
    const struct path_shape *shape = &problem->task->path->shape;
    optimal_arm_values(problem);
    optimal_liquid_values(problem);
    if (shape->kind != PATH_LINE)
        slide_along_path(problem);
    for (int i = 0; i < problem->count; i++)
        problem->samples[i].lane =
            shape->kind == PATH_LINE ? (struct lane){shape->from, vec3_sub(shape->to, shape->from)}
                                     : lane_at(problem->task, problem->samples[i].progress);
}

void optimal_problem_linearise(struct problem *problem)
{
    optimal_arm_slopes(problem);
    optimal_liquid_slopes(problem);
}
