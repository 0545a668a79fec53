/* The straight piece of the path that each sample must stay near. */
#include <stdlib.h>

#include "base/error.h"
#include "plan/optimal/problem.h"

/* From one sample to the next, progress may rise by this many times its mean. */
#define FASTEST_PROGRESS 4.0

static struct path_point point_at(const struct path *path, double progress)
{
    return path_at(path, clamp(progress, 0, 1));
}

static struct vec3 position_at(const struct problem *problem, int sample)
{
    return robot_cup_pose(&problem->task->limits.rig->robot, problem->samples[sample].signals)
        .position;
}

static double stride_at(const struct problem *problem, int sample)
{
    return vec3_length(vec3_sub(position_at(problem, sample), position_at(problem, sample - 1)));
}

/* Each sample is as far along the path as along the spline. */
void chords_begin(struct problem *problem)
{
    const struct path *path = problem->task->path;
    for (int i = 0; i < problem->count; i++)
        problem->samples[i].chord = (struct chord){path->from, path->to};
    if (path->kind == PATH_LINE)
        return;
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

/* About this point, and short enough to stand for the path. */
static struct chord chord_at(const struct path *path, double corridor, double progress)
{
    const struct vec3 middle = point_at(path, progress).d[0];
    double reach = lesser(corridor / path->length, 0.5 / path->pieces);
    struct chord chord;
    do {
        chord = (struct chord){point_at(path, progress - reach).d[0],
                               point_at(path, progress + reach).d[0]};
        reach *= 0.7;
    } while (vec3_length(vec3_off_line(chord.from, chord.to, middle)) > 0.01 * corridor);
    return chord;
}

/* Where the path turns back between two samples, the first must come to the very tip. */
static void reach_tip(const struct path *path, struct sample *sample)
{
    const struct vec3 in = point_at(path, sample->progress).d[1],
                      out = point_at(path, sample[1].progress).d[1];
    if (vec3_dot(in, out) >= 0)
        return;
    const double share = vec3_length(in) / (vec3_length(in) + vec3_length(out));
    sample->chord.from = sample->chord.to =
        point_at(path, sample->progress + share * (sample[1].progress - sample->progress)).d[0];
}

/* Progress may neither leap nor run back, so that no part, such as a hairpin's tip, is left out. */
void chords_slide(struct problem *problem)
{
    const struct path *path = problem->task->path;
    const double most = FASTEST_PROGRESS / problem->count;
    if (path->kind == PATH_LINE)
        return;
    double *forward = allocated(calloc(problem->count, sizeof *forward)), last = 0, next = 1;
    for (int i = 0; i < problem->count; i++) {
        struct sample *sample = &problem->samples[i];
        const struct vec3 position = position_at(problem, i);
        for (int pass = 0; pass < 3; pass++) {
            struct path_point point = point_at(path, sample->progress);
            double ahead = vec3_dot(vec3_sub(position, point.d[0]), point.d[1]);
            sample->progress +=
                clamp(ahead / greater(vec3_dot(point.d[1], point.d[1]), 1e-30), -most, most);
        }
        last = forward[i] = clamp(sample->progress, last, lesser(last + most, 1));
    }
    for (int i = problem->count - 1; i >= 0; i--) {
        struct sample *sample = &problem->samples[i];
        next = clamp(sample->progress, greater(next - most, 0), next);
        sample->progress = (forward[i] + next) / 2;
        sample->chord = chord_at(path, problem->task->limits.of.corridor, sample->progress);
        if (i + 1 < problem->count)
            reach_tip(path, sample);
    }
    free(forward);
}
