#include "plan/optimal/problem.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "math/simd.h"
#include "model/inverse.h"

#define NUDGE 1e-7 /* for differences: about the root of a double's precision */
#define REMOTE 0.5 /* a limit on a place that is used less than this is not differentiated */

enum { KNOTS_PER_SPAN = 3 }; /* along a joint path, which bends within a span */

static double *point_at(const struct problem *problem, int point)
{
    return problem->spline.points + point * problem->spline.width;
}

static double span_of(const struct problem *problem)
{
    return problem->spline.length / problem->spline.spans;
}

/* Where the first three points lie from the start, to give its speed and acceleration. */
static double start_offset(const struct problem *problem, int point, int c, double accel_factor)
{
    const double span = span_of(problem), bend = point == 1 ? -1.0 / 6 : 1.0 / 3;
    return span * ((point - 1) * problem->from.speed[c] +
                   accel_factor * bend * span * problem->from.accel[c]);
}

double problem_start_drift(const struct problem *problem, int point, int coordinate)
{
    return start_offset(problem, point, coordinate, 2);
}

static void attach_start(struct problem *problem)
{
    for (int point = 0; point < FIXED_POINTS; point++)
        for (int c = 0; c < problem->spline.width; c++)
            point_at(problem, point)[c] =
                problem->from.angle[c] + start_offset(problem, point, c, 1);
}

/* A step keeps the cup on its goal only to first order. The rest is mended along the whole way. */
static void attach_end(struct problem *problem)
{
    const struct task *task = problem->task;
    const int spans = problem->spline.spans, width = problem->spline.width;
    const double yaw = task->yaw + task->turn;
    double end[MAX_JOINTS] = {0};
    memcpy(end, point_at(problem, spans), width * sizeof *end);
    robot_solve_yaw(&task->limits.rig->robot, task->path->to, VEC3_UP,
                    task->holds_yaw ? &yaw : NULL, 0, end);
    for (int c = 0; c < width; c++) {
        const double miss = end[c] - point_at(problem, spans)[c];
        for (int point = FIXED_POINTS; point < spans + FIXED_POINTS; point++) {
            const double u = lesser((point - 2.0) / (spans - 2), 1);
            point_at(problem, point)[c] += miss * u * u * (3 - 2 * u);
        }
    }
}

void problem_take_step(struct problem *problem, const double *step, double share)
{
    for (int point = 0; point < spline_points(&problem->spline); point++)
        for (int c = 0, first = column_of(problem, point); first >= 0 && c < problem->spline.width;
             c++)
            point_at(problem, point)[c] += share * step[first + c];
    const double goal = clamp(share * step[problem->columns + COLUMN_GOAL], -0.9, 1);
    if (stretches(problem))
        problem->spline.length *= 1 + goal;
    else
        problem->level += goal * level_unit(problem);
    attach_start(problem);
    if (problem->free_end)
        attach_end(problem);
}

void problem_knots(const struct problem *problem, struct trajectory *knots)
{
    const struct spline *spline = &problem->spline;
    struct joint_state end = {0};
    memcpy(end.angle, point_at(problem, spline->spans), spline->width * sizeof(double));
    trajectory_of_spline(knots, spline, &problem->from, &end);
}

void problem_trajectory(const struct problem *problem, struct trajectory *trajectory)
{
    const struct task *task = problem->task;
    if (!task->joint_path) {
        problem_knots(problem, trajectory);
        return;
    }
    const int knots = KNOTS_PER_SPAN * problem->spline.spans;
    trajectory->count = 0;
    trajectory_add(trajectory, 0, &task->start->joints);
    for (int k = 1; k <= knots; k++) {
        const double time = problem->spline.length * k / knots;
        const struct joint_state s = joints_on_spline(&problem->spline, time);
        const double progress[ORDERS] = {s.angle[0], s.speed[0], s.accel[0]};
        const struct joint_state joints = k < knots
                                              ? joints_travelled(task->joint_path, progress, NULL)
                                              : joints_at_rest(task->to);
        trajectory_add(trajectory, k < knots ? time : problem->spline.length, &joints);
    }
}

static void place(const struct problem *problem, const struct sample *sample, const double *inputs,
                  struct instant *at)
{
    const struct task *task = problem->task;
    const int width = problem->spline.width;
    struct joint_state joints = {0};
    double jerk[MAX_JOINTS] = {0};
    if (task->joint_path)
        joints = joints_travelled(task->joint_path, inputs, jerk);
    for (int j = 0; j < width && !task->joint_path; j++) {
        joints.angle[j] = inputs[j];
        joints.speed[j] = inputs[width + j];
        joints.accel[j] = inputs[2 * width + j];
        jerk[j] = inputs[3 * width + j];
    }
    instant_init(at, &task->limits, &joints, jerk);
    at->path = task->path ? &sample->chord : NULL;
}

/* Sets the drive among the signals, and the uses of this set of limits. */
static void measure(const struct problem *problem, unsigned set, const struct instant *at,
                    double *signals)
{
    const struct slosh_drive drive = slosh_drive_of(&at->cup);
    memcpy(signals + ORDERS * problem->spline.width, &drive, sizeof drive);
    struct use uses[ALL_USES];
    const int count = constraints_measure(&problem->task->limits, set, at, uses);
    for (int i = 0, signal = 0; i < count; i++) {
        const bool first = i == 0 || uses[i].limit != uses[i - 1].limit;
        signal = first ? problem->first_use[uses[i].limit] : signal + 1;
        signals[signal] = uses[i].value;
    }
}

static void find_inputs(struct problem *problem)
{
    const int width = problem->spline.width;
    for (int i = 0; i < problem->per_span; i++)
        for (int order = 0; order < ORDERS; order++)
            spline_basis(&problem->spline, span_of(problem) * i / problem->per_span, order,
                         problem->blends[i][order]);
    for (int i = 0; i < problem->count; i++) {
        const double *points = point_at(problem, i / problem->per_span);
        for (int order = 0; order < ORDERS; order++) {
            const double *blend = problem->blends[i % problem->per_span][order];
            for (int c = 0; c < width; c++)
                problem->samples[i].signals[order * width + c] =
                    blend[0] * points[c] + blend[1] * points[width + c] +
                    blend[2] * points[2 * width + c] + blend[3] * points[3 * width + c];
        }
    }
}

void problem_evaluate(struct problem *problem)
{
    find_inputs(problem);
    if (problem->task->path)
        chords_slide(problem);
    for (struct sample *sample = problem->samples; sample < problem->samples + problem->count;
         sample++) {
        struct instant at;
        place(problem, sample, sample->signals, &at);
        measure(problem, problem->measured, &at, sample->signals);
    }
    sloshing_evaluate(problem);
}

/* The limits that are worth differentiating at a sample, by each derivative. */
static void choose_limits(const struct problem *problem, const struct sample *sample,
                          unsigned sets[ORDERS])
{
    for (const struct signal_bound *bound = problem->bounds;
         bound < problem->bounds + problem->bound_count; bound++) {
        const struct constraint *constraint = constraints[bound->limit];
        if (!constraint->breach || constraint->norm || sample->signals[bound->signal] > REMOTE)
            for (enum derivative order = 0; order <= constraint->order; order++)
                sets[order] |= LIMIT_BIT(bound->limit) & problem->measured;
    }
}

/* By forward differences of the same constraints that check the plan. */
static void differentiate(const struct problem *problem, struct sample *sample)
{
    const int width = problem->spline.width, first = ORDERS * width;
    unsigned sets[ORDERS] = {0};
    choose_limits(problem, sample, sets);
    struct instant at, nudged;
    place(problem, sample, sample->signals, &at);
    for (int input = 0; input < problem->inputs; input++) {
        double signals[ORDERS * MAX_JOINTS + SLOSH_DRIVES + ALL_USES + OCTET];
        memcpy(signals, sample->signals, (first + problem->outputs) * sizeof *signals);
        signals[input] += NUDGE;
        if (problem->task->joint_path) {
            place(problem, sample, signals, &nudged);
        } else {
            nudged = at;
            instant_nudge(&nudged, &problem->task->limits, input / width, input % width, NUDGE);
        }
        measure(problem, sets[input / width], &nudged, signals);
        for (int out = 0; out < problem->outputs; out++)
            sample->jacobian[input * problem->outputs + out] =
                (float)((signals[first + out] - sample->signals[first + out]) * (1 / NUDGE));
    }
}

void problem_linearise(struct problem *problem)
{
    for (int i = 0; i < problem->count; i++)
        differentiate(problem, &problem->samples[i]);
    sloshing_linearise(problem);
}

void problem_add_gradient(const struct problem *problem, int sample, int signal, double weight,
                          double *row)
{
    const struct sample *at = &problem->samples[sample];
    const int width = problem->spline.width, output = signal - ORDERS * width;
    const int span = sample / problem->per_span;
    const double(*blend)[SPLINE_REACH] = problem->blends[sample % problem->per_span];
    double by_point[SPAN_POINTS][MAX_JOINTS] = {0};
    for (int k = 0; output < 0 && k < SPAN_POINTS; k++)
        by_point[k][signal % width] = weight * blend[signal / width][k];
    for (int order = 0, input = 0; output >= 0 && input < problem->inputs; order++)
        for (int c = 0; c < width; c++, input++) {
            const double slope = weight * at->jacobian[input * problem->outputs + output];
            row[problem->columns] -= slope * order * at->signals[input];
            for (int k = 0; k < SPAN_POINTS; k++)
                by_point[k][c] += slope * blend[order][k];
        }
    for (int k = 0; k < SPAN_POINTS; k++)
        for (int c = 0, first = column_of(problem, span + k); c < width; c++)
            if (first >= 0)
                row[first + c] += by_point[k][c];
            else if (span + k < FIXED_POINTS)
                row[problem->columns] += by_point[k][c] * problem_start_drift(problem, span + k, c);
}

/* This much outside a bend, a control point gives the bend. */
static void follow_seed(struct problem *problem, const struct trajectory *seed)
{
    const int spans = problem->spline.spans;
    const double span = span_of(problem);
    for (int i = FIXED_POINTS; i < spans + FIXED_POINTS; i++) {
        const struct joint_state joints =
            trajectory_at(seed, i < spans ? (i - 1) * span : INFINITY);
        for (int c = 0; c < problem->spline.width; c++)
            point_at(problem, i)[c] = joints.angle[c] - joints.accel[c] * square(span) / 6;
    }
    attach_start(problem);
}

void problem_init(struct problem *problem, const struct task *task, const struct trajectory *seed,
                  int spans, int per_span)
{
    const int width = task->joint_path ? 1 : task->limits.rig->robot.joint_count;
    const bool free_end = !task->fixed_end && width > MIN_JOINTS + task->holds_yaw;
    *problem =
        (struct problem){task,
                         {3, spans, width, trajectory_duration(seed),
                          allocated(calloc(spans + FIXED_POINTS, width * sizeof(double)))},
                         task->joint_path ? seed->knots->joints : task->start->joints,
                         free_end,
                         (spans - FIXED_POINTS + free_end) * width,
                         per_span,
                         per_span * spans,
                         .samples = allocated(calloc(per_span * spans, sizeof(struct sample)))};
    follow_seed(problem, seed);

    struct instant ends[2];
    for (int end = 0; end < 2; end++) {
        double inputs[ORDERS * MAX_JOINTS] = {0};
        memcpy(inputs, point_at(problem, end ? spans : 1), width * sizeof *inputs);
        place(problem, problem->samples, inputs, &ends[end]);
    }
    bounds_init(problem, &ends[0], &ends[1]);
    const int signals = ORDERS * width + problem->outputs,
              slopes = problem->inputs * problem->outputs;
    problem->samples->signals = allocated(calloc(problem->count, signals * sizeof(double)));
    problem->samples->jacobian = allocated(calloc(problem->count, slopes * sizeof(float)));
    for (int i = 1; i < problem->count; i++) {
        problem->samples[i].signals = problem->samples[i - 1].signals + signals;
        problem->samples[i].jacobian = problem->samples[i - 1].jacobian + slopes;
    }
    find_inputs(problem);
    if (task->path)
        chords_begin(problem);
}

void problem_free(struct problem *problem)
{
    sloshing_free(problem->sloshing);
    free(problem->samples->signals);
    free(problem->samples->jacobian);
    free(problem->samples);
    free(problem->spline.points);
}
