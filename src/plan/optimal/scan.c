/* Finds the places where a step breaks the limits, by the linear model. */
#include <cblas.h>

#include "plan/optimal/limits.h"

struct scan {
    const struct bounds *limits;
    const struct problem *problem;
    const double *step;   /* NULL for the curve itself */
    double stretch, rise; /* relative changes of the duration and of the wave's level */
    double threshold;
    double worst[LIMITS];
    struct cuts *cuts;
    struct curve change;
    float unknowns[MOST_SPANS * JOINTS];
};

struct candidate {
    double excess;
    struct cut cut;
};

static void report(struct scan *scan, const struct candidate *candidate)
{
    scan->worst[candidate->cut.limit] =
        greater(scan->worst[candidate->cut.limit], candidate->excess);
    struct cuts *cuts = scan->cuts;
    if (candidate->excess > scan->threshold && cuts && cuts->count < cuts->capacity)
        cuts->at[cuts->count++] = candidate->cut;
}

/* The signals that have bounds, after the step but before the stretch. */
static void predict_signals(const struct scan *scan, int index, double signals[restrict SIGNALS])
{
    const struct problem *problem = scan->problem;
    const struct sample *sample = &problem->samples[index];
    double change[FIRST_OUTPUT];
    curve_at(&scan->change, index / problem->per_span, &problem->blends[index % problem->per_span],
             change);
    for (int i = 0; i < SIGNAL_SIDE; i++)
        signals[i] = sample->value[i] + (i < FIRST_OUTPUT ? change[i] : 0);
    for (int input = 0; input < INPUTS; input++)
        for (int out = 0; out < SIGNAL_SIDE - FIRST_OUTPUT; out++)
            signals[FIRST_OUTPUT + out] += sample->by_input[input][out] * change[input];
}

static void scan_corridor(const struct scan *scan, int index, struct vec3 position,
                          struct candidate *worst)
{
    const struct lane *lane = &scan->problem->samples[index].lane;
    struct vec3 offset = vec3_sub(position, lane->from);
    double along = vec3_dot(offset, lane->way) / greater(vec3_dot(lane->way, lane->way), 1e-30);
    offset = vec3_add_scaled(offset, lane->way, -clamp(along, 0, 1));
    double use = vec3_length(offset) / scan->problem->task->limits.corridor;
    double excess = excess_weights[LIMIT_CORRIDOR] * (use - scan->limits->share[LIMIT_CORRIDOR]);
    if (excess > worst->excess)
        *worst = (struct candidate){
            excess, {.limit = LIMIT_CORRIDOR, .sample = index, .outward = vec3_unit(offset)}};
}

/* Reports the worst sample of a span for each bound, and for the corridor. */
static void scan_span(struct scan *scan, int span)
{
    const struct bounds *limits = scan->limits;
    struct candidate worst[SIGNALS], *corridor = &worst[limits->bound_count];
    for (int b = 0; b <= limits->bound_count; b++)
        worst[b] = (struct candidate){0};
    for (int i = span * scan->problem->per_span; i < (span + 1) * scan->problem->per_span; i++) {
        const struct sample *sample = &scan->problem->samples[i];
        double predicted[SIGNALS];
        const double *signals = scan->step ? predicted : sample->value;
        if (scan->step)
            predict_signals(scan, i, predicted);
        for (int b = 0; b < limits->bound_count; b++) {
            const struct band *bound = &limits->bounds[b];
            double value = signals[bound->signal];
            double over = value - bound->high +
                          scan->stretch * stretch_slope(sample, bound->signal, bound->high);
            double under = bound->low - value -
                           scan->stretch * stretch_slope(sample, bound->signal, bound->low);
            double excess = bound->scale * greater(over, under);
            if (excess > worst[b].excess)
                worst[b] = (struct candidate){excess,
                                              {.limit = bound->limit,
                                               .sample = i,
                                               .index = b,
                                               .side = over > under ? 1 : -1}};
        }
        scan_corridor(scan, i, position_in(signals), corridor);
    }
    for (int b = 0; b <= limits->bound_count; b++)
        if (worst[b].excess > 0)
            report(scan, &worst[b]);
}

static void predict_parts(const struct scan *scan, const struct affine *parts, int first, int count,
                          int felt, float *predicted)
{
    for (int i = 0; i < count; i++)
        predicted[i] = (float)(parts->value[first + i] +
                               (scan->step ? scan->stretch * parts->by_stretch[first + i] : 0));
    int width = scan->problem->width;
    if (scan->step)
        cblas_sgemv(CblasRowMajor, CblasNoTrans, count, felt, 1, parts->by_unknown + first * width,
                    width, scan->unknowns, 1, 1, predicted, 1);
}

/* The greatest height around the wall and its place, or 0 if it is plainly below `least`. */
static float find_crest(const struct bounds *limits, const float wall[WALL_PARTS], float least,
                        int *place)
{
    if (wall[0] + sqrtf(wall[1] * wall[1] + wall[2] * wall[2]) +
            sqrtf(wall[3] * wall[3] + wall[4] * wall[4]) <=
        least)
        return 0;
    float heights[WALL_POINTS], highest = -INFINITY;
    for (int i = 0; i < WALL_POINTS; i++)
        heights[i] = wall[1] * limits->around[0][i] + wall[2] * limits->around[1][i] +
                     wall[3] * limits->around[2][i] + wall[4] * limits->around[3][i];
    for (int i = 0; i < WALL_POINTS; i++)
        if (heights[i] > highest) {
            highest = heights[i];
            *place = i;
        }
    return wall[0] + highest;
}

/* Follows one liquid's excess from sample to sample, and reports each of its peaks. */
struct peaks {
    struct candidate last;
    bool rising;
    double allowed; /* m */
};

static struct peaks peaks_begin(const struct scan *scan, enum limit limit, int pitch)
{
    return (struct peaks){.last = {-INFINITY, {.limit = limit, .index = pitch}},
                          .allowed = wave_allowed(scan->limits, scan->problem->task, limit)};
}

static void peaks_add(struct scan *scan, struct peaks *peaks, int sample,
                      const float wall[WALL_PARTS])
{
    int place = 0;
    double unit = level_unit(scan->limits),
           least = peaks->allowed * (scan->limits->level + unit * scan->rise);
    double height = find_crest(scan->limits, wall, (float)least, &place);
    double excess =
        excess_weights[peaks->last.cut.limit] * (height - least) / (peaks->allowed * unit);
    if (peaks->rising && excess < peaks->last.excess)
        report(scan, &peaks->last);
    peaks->rising = excess >= peaks->last.excess;
    peaks->last.excess = excess;
    peaks->last.cut.sample = sample;
    peaks->last.cut.side = place;
}

static void scan_wave(struct scan *scan, int pitch)
{
    const struct problem *problem = scan->problem;
    struct peaks peaks = peaks_begin(scan, LIMIT_WAVE, pitch);
    for (int first = 0; first < problem->count; first += problem->per_span) {
        float walls[MOST_PER_SPAN * WALL_PARTS];
        predict_parts(scan, &problem->walls[pitch], first * WALL_PARTS,
                      problem->per_span * WALL_PARTS, unknowns_felt(problem, first), walls);
        for (int i = 0; i < problem->per_span; i++)
            peaks_add(scan, &peaks, first + i, walls + i * WALL_PARTS);
    }
    if (peaks.rising)
        report(scan, &peaks.last);
}

static void scan_residual(struct scan *scan, int pitch)
{
    float left[LIQUID_PARTS];
    predict_parts(scan, &scan->problem->left[pitch], 0, LIQUID_PARTS,
                  curve_unknowns(&scan->problem->curve), left);
    struct peaks peaks = peaks_begin(scan, LIMIT_RESIDUAL, pitch);
    for (int i = 0; i < scan->limits->rings; i++) {
        const struct liquid_stepper *ringing = &scan->limits->ringing[pitch][i];
        float wall[WALL_PARTS] = {0};
        for (int n = 0; n < SHAPES; n++)
            for (int xy = 0; xy < (n == SHAPE_RING ? 1 : 2); xy++)
                wall[wall_part_of(n) + xy] +=
                    (float)ringing->keep[n] * left[2 * n + xy] +
                    (float)ringing->flow_to_height[n] * left[2 * (SHAPES + n) + xy];
        peaks_add(scan, &peaks, i, wall);
    }
    if (peaks.rising)
        report(scan, &peaks.last);
}

static void scan_all(struct scan *scan)
{
    for (int pitch = 0; pitch < PITCHES; pitch++) {
        scan_residual(scan, pitch);
        scan_wave(scan, pitch);
    }
    for (int span = 0; span < scan->problem->curve.spans; span++)
        scan_span(scan, span);
}

void optimal_find_cuts(const struct bounds *limits, const struct problem *problem,
                       const double *step, double tolerance, struct cuts *cuts)
{
    int count = curve_unknowns(&problem->curve);
    struct scan scan = {.limits = limits, .problem = problem, .step = step, .cuts = cuts};
    *(stretches(problem) ? &scan.stretch : &scan.rise) = step[count + UNKNOWN_GOAL];
    scan.threshold = tolerance + greater(step[count + UNKNOWN_EXCESS], 0);
    curve_of_step(&scan.change, &problem->curve, step);
    for (int i = 0; i < count; i++)
        scan.unknowns[i] = (float)step[i];
    scan_all(&scan);
}

double optimal_find_excess(const struct bounds *limits, const struct problem *problem,
                           double excess[LIMITS])
{
    struct scan scan = {.limits = limits, .problem = problem};
    scan_all(&scan);
    double greatest = 0;
    for (int limit = 0; limit < LIMITS; limit++) {
        excess[limit] = scan.worst[limit];
        greatest = greater(greatest, excess[limit]);
    }
    return greatest;
}
