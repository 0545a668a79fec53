/* Every constraint but the waves, as bounds on the signals of each sample. */
#include <string.h>

#include "math/simd.h"
#include "plan/optimal/problem.h"

enum { MOST_SIGNALS = ORDERS * MAX_JOINTS + SLOSH_DRIVES + ALL_USES + OCTET };

/* A linear constraint bounds the spline's own derivative, so it needs no Jacobian. */
static void bound_directly(const struct problem *problem, const struct instant *at, int joint,
                           struct signal_bound *bound)
{
    const enum derivative order = constraints[bound->limit]->order;
    const struct limits *limits = &problem->task->limits;
    struct use before[ALL_USES], after[ALL_USES];
    struct instant nudged = *at;
    instant_nudge(&nudged, limits, order, joint, 1);
    constraints_measure(limits, LIMIT_BIT(bound->limit), at, before);
    constraints_measure(limits, LIMIT_BIT(bound->limit), &nudged, after);
    bound->signal = (int)order * problem->spline.width + joint;
    bound->per_use = 1 / (after[joint].value - before[joint].value);
    bound->middle =
        (order == ORDER_ANGLE ? at->joints.angle[joint] : 0) - before[joint].value * bound->per_use;
}

void bounds_init(struct problem *problem, const struct instant *first, const struct instant *last)
{
    const struct task *task = problem->task;
    const int width = problem->spline.width;
    int signals = ORDERS * width + SLOSH_DRIVES;
    problem->inputs = ORDER_JERK * width;
    for (enum limit limit = 0; limit < LIMITS; limit++) {
        const struct constraint *constraint = constraints[limit];
        const unsigned set = LIMIT_BIT(limit) & ~WAVE_LIMITS;
        struct use from[ALL_USES], to[ALL_USES];
        const int count = constraints_measure(&task->limits, set, first, from);
        constraints_measure(&task->limits, set, last, to);
        const bool direct = constraint->linear && !task->joint_path;
        for (int i = 0; i < count; i += use_width(&from[i])) {
            struct signal_bound *bound = &problem->bounds[problem->bound_count++];
            *bound = (struct signal_bound){limit, signals + i, .per_use = 1, .has_high = true,
                                           .has_low = constraint->norm == NORM_ABSOLUTE};
            if (constraint->breach)
                bound->at_ends = greater(use_size(&from[i]), use_size(&to[i]));
            if (direct)
                bound_directly(problem, first, i, bound);
        }
        if (direct || count == 0)
            continue;
        problem->measured |= set;
        problem->first_use[limit] = signals;
        signals += count;
        if (constraint->order == ORDER_JERK)
            problem->inputs = ORDERS * width;
    }
    problem->outputs = round_up(signals - ORDERS * width, OCTET);
    /* Progress never runs back. As a use of the range, that is 1 at a standstill. */
    if (task->joint_path)
        problem->bounds[problem->bound_count++] = (struct signal_bound){
            LIMIT_RANGE, ORDER_SPEED, .middle = 10, .per_use = 10, .at_ends = 1, .has_low = true};
}

static double aim_of(const struct problem *problem, const struct signal_bound *bound)
{
    return greater(problem->aim[bound->limit], bound->at_ends);
}

/*
 * A derivative of the spline falls with that power of the duration. Letting its bound rise by the
 * power instead is nearly exact for any step. Outputs have the stretch in their own gradients.
 */
static int power_of(const struct problem *problem, const struct signal_bound *bound)
{
    const int order = bound->signal / problem->spline.width;
    return order < ORDERS && !problem->task->joint_path ? order : 0;
}

/* The signals after a step, by the linear model. */
static void predict(const struct problem *problem, int index, const double *change, double stretch,
                    double *restrict signals)
{
    const struct sample *sample = &problem->samples[index];
    const int width = problem->spline.width, first = ORDERS * width;
    const double *points = change + index / problem->per_span * width;
    float inputs[ORDERS * MAX_JOINTS];
    for (int order = 0, input = 0; order < ORDERS; order++) {
        const double *blend = problem->blends[index % problem->per_span][order];
        for (int c = 0; c < width; c++, input++) {
            const double moved = blend[0] * points[c] + blend[1] * points[width + c] +
                                 blend[2] * points[2 * width + c] +
                                 blend[3] * points[3 * width + c];
            signals[input] = sample->signals[input] + moved;
            inputs[input] = (float)(moved - order * stretch * sample->signals[input]);
        }
    }
    for (int out = SLOSH_DRIVES / OCTET * OCTET; out < problem->outputs; out += OCTET) {
        octet sum = {0};
        for (int input = 0; input < problem->inputs; input++)
            sum +=
                inputs[input] * *(const octet *)&sample->jacobian[input * problem->outputs + out];
        for (int i = 0; i < OCTET; i++)
            signals[first + out + i] = sample->signals[first + out + i] + sum[i];
    }
}

static double size_of(const struct signal_bound *bound, const double *signals)
{
    const double *at = signals + bound->signal, use = (*at - bound->middle) / bound->per_use;
    if (constraints[bound->limit]->norm == NORM_VECTOR)
        return vec3_length((struct vec3){at[0], at[1], at[2]});
    return !bound->has_low ? use : bound->has_high ? fabs(use) : -use;
}

/* Reports the worst sample of a span for one bound. */
static void scan_span(const struct problem *problem, struct scan *scan, int index, int span,
                      const double (*signals)[MOST_SIGNALS], double aim)
{
    const struct signal_bound *bound = &problem->bounds[index];
    double size = aim;
    int worst = -1;
    for (int i = 0; i < problem->per_span; i++)
        if (size_of(bound, signals[i]) > size) {
            size = size_of(bound, signals[i]);
            worst = i;
        }
    if (worst < 0)
        return;
    const double *at = signals[worst] + bound->signal;
    struct cut cut = {bound->limit, span * problem->per_span + worst, index,
                      .toward = {copysign(1, (*at - bound->middle) / bound->per_use)}};
    for (int i = 0; constraints[bound->limit]->norm == NORM_VECTOR && i < 3; i++)
        cut.toward[i] = at[i] / size;
    scan_report(scan, cut, constraints[bound->limit]->weight * (size - aim));
}

VECTORISED void bounds_scan(const struct problem *problem, struct scan *scan)
{
    const int width = problem->spline.width;
    const double stretch =
        scan->step && stretches(problem) ? scan->step[problem->columns + COLUMN_GOAL] : 0;
    double change[(MOST_SPANS + FIXED_POINTS) * MAX_JOINTS] = {0}, aims[ALL_USES];
    for (int point = 0; scan->step && point < spline_points(&problem->spline); point++)
        for (int c = 0, first = column_of(problem, point); c < width; c++)
            if (first >= 0)
                change[point * width + c] = scan->step[first + c];
            else if (point < FIXED_POINTS)
                change[point * width + c] = stretch * problem_start_drift(problem, point, c);
    for (int b = 0; b < problem->bound_count; b++)
        aims[b] = aim_of(problem, &problem->bounds[b]) *
                  (1 + power_of(problem, &problem->bounds[b]) * stretch);
    for (int span = 0; span < problem->spline.spans; span++) {
        double signals[MOST_PER_SPAN][MOST_SIGNALS];
        for (int i = 0; i < problem->per_span; i++)
            predict(problem, span * problem->per_span + i, change, stretch, signals[i]);
        for (int b = 0; b < problem->bound_count; b++)
            scan_span(problem, scan, b, span, (const double(*)[MOST_SIGNALS])signals, aims[b]);
    }
}

double bounds_row(const struct problem *problem, const struct cut *cut, double *row)
{
    const struct signal_bound *bound = &problem->bounds[cut->index];
    const double *signals = problem->samples[cut->sample].signals + bound->signal;
    const double weight = constraints[cut->limit]->weight, aim = aim_of(problem, bound);
    double use = 0;
    for (int i = 0; i < (constraints[cut->limit]->norm == NORM_VECTOR ? 3 : 1); i++) {
        use += cut->toward[i] * (signals[i] - bound->middle) / bound->per_use;
        problem_add_gradient(problem, cut->sample, bound->signal + i,
                             weight * cut->toward[i] / bound->per_use, row);
    }
    double *goal = &row[problem->columns + COLUMN_GOAL];
    *goal = stretches(problem) ? *goal - weight * aim * power_of(problem, bound) : 0;
    return weight * (use - aim);
}
