#include "math/lowpass_spline.h"

#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

#define SPAN_SWING 1.5 /* of the highest cutoff over one span, rad */
#define CUTOFF_STEP 1.3
#define PAST_THE_DIP 1.5 /* a band this much stronger than the weakest holds motion, not noise */

enum { BAND = BSPLINE_ORDER };

/* The least-squares equations. Matrices are lower bands, by columns, as LAPACK has them. */
struct equations {
    size_t count;
    double span;
    double *fit, *factor;
    double *given; /* all the x, then y, then z */
};

static size_t span_at(size_t count, double knots)
{
    return (size_t)clamp(knots, 0, (double)(count - BSPLINE_ORDER));
}

static void add_square(double *band, size_t first, const double *terms, int count, double weight)
{
    for (int a = 0; a < count; a++)
        for (int b = a; b < count; b++)
            band[(first + a) * BAND + b - a] += weight * terms[a] * terms[b];
}

/* Each point counts for the time around it, so that the cutoff is the same everywhere. */
static void add_points(struct equations *equations, const struct lowpass_request *request)
{
    const double *times = request->times;
    for (size_t i = 0; i < request->count; i++) {
        double weight = (times[i + (i + 1 < request->count)] - times[i - (i > 0)]) / 2;
        double knots = (times[i] - times[0]) / equations->span, terms[BSPLINE_ORDER];
        size_t first = span_at(equations->count, knots);
        bspline_weights(knots - (double)first, 0, terms);
        add_square(equations->fit, first, terms, BSPLINE_ORDER, weight);
        struct vec3 offset = vec3_sub(request->points[i], request->points[0]);
        const double parts[] = {offset.x, offset.y, offset.z};
        for (size_t axis = 0; axis < 3; axis++)
            for (int k = 0; k < BSPLINE_ORDER; k++)
                equations->given[axis * equations->count + first + k] +=
                    weight * terms[k] * parts[axis];
    }
}

static bool solve(struct equations *equations, double cutoff, double *controls)
{
    const double fourth_difference[] = {1, -4, 6, -4, 1};
    const size_t count = equations->count;
    const double penalty = equations->span / pow(cutoff * equations->span, 8);
    memcpy(equations->factor, equations->fit, count * BAND * sizeof(double));
    memcpy(controls, equations->given, 3 * count * sizeof(double));
    for (size_t i = 0; i + 4 < count; i++)
        add_square(equations->factor, i, fourth_difference, 5, penalty);
    return LAPACKE_dpbsv_work(LAPACK_COL_MAJOR, 'L', (int)count, BAND - 1, 3, equations->factor,
                              BAND, controls, (int)count) == 0;
}

/* The RMS second derivative of what lies between two cutoffs. The ends are left out: they flap. */
static double band_strength(const struct equations *equations, const double *a, const double *b)
{
    const size_t count = equations->count, end = count < 400 ? count / 10 + 1 : 40;
    double sum = 0;
    for (size_t axis = 0; axis < 3; axis++)
        for (size_t i = axis * count + end; i < (axis + 1) * count - end; i++)
            sum += square(a[i - 1] - 2 * a[i] + a[i + 1] - (b[i - 1] - 2 * b[i] + b[i + 1]));
    return sqrt(sum / (double)count) / square(equations->span);
}

/* Comes down from the highest cutoff while the bands grow weaker. Gives 0 on failure. */
static double choose_cutoff(struct equations *equations, const struct lowpass_request *request,
                            double *above, double *below)
{
    double cutoff = request->highest, best = cutoff, weakest = INFINITY;
    if (!solve(equations, cutoff, above))
        return 0;
    while (weakest > request->negligible && cutoff > request->lowest) {
        if (!solve(equations, cutoff / CUTOFF_STEP, below))
            return 0;
        double strength = band_strength(equations, above, below);
        if (strength > PAST_THE_DIP * weakest)
            break;
        if (strength < weakest) {
            weakest = strength;
            best = cutoff;
        }
        cutoff /= CUTOFF_STEP;
        memcpy(above, below, 3 * equations->count * sizeof *above);
    }
    return best;
}

bool lowpass_spline_fit(struct lowpass_spline *spline, const struct lowpass_request *request)
{
    const double duration = request->times[request->count - 1] - request->times[0];
    const double spans = ceil(duration * request->highest / SPAN_SWING);
    const size_t count = (size_t)spans + BSPLINE_ORDER - 1;
    double *memory = allocated(calloc(count * (2 * BAND + 9), sizeof(double)));
    struct equations equations = {count, duration / spans, memory, memory + count * BAND,
                                  memory + count * 2 * BAND};
    double *solved = equations.given + 3 * count;
    add_points(&equations, request);
    *spline =
        (struct lowpass_spline){.start = request->times[0], .span = equations.span, .count = count};
    spline->cutoff = choose_cutoff(&equations, request, solved, solved + 3 * count);
    if (spline->cutoff > 0 && solve(&equations, spline->cutoff, solved)) {
        spline->controls = allocated(calloc(count, sizeof *spline->controls));
        for (size_t i = 0; i < count; i++)
            spline->controls[i] =
                vec3_add(request->points[0],
                         (struct vec3){solved[i], solved[count + i], solved[2 * count + i]});
    }
    free(memory);
    return spline->controls != NULL;
}

void lowpass_spline_at(const struct lowpass_spline *spline, double time, struct vec3 at[3])
{
    double knots = (time - spline->start) / spline->span, per_time = 1;
    size_t first = span_at(spline->count, knots);
    for (int order = 0; order < 3; order++) {
        double weights[BSPLINE_ORDER];
        bspline_weights(knots - (double)first, order, weights);
        at[order] = (struct vec3){0};
        for (int k = 0; k < BSPLINE_ORDER; k++)
            at[order] =
                vec3_add_scaled(at[order], spline->controls[first + k], per_time * weights[k]);
        per_time /= spline->span;
    }
}
