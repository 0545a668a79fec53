#include "math/lowpass_spline.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

#define SPAN_SWING 1.5   /* of the highest cutoff over one span, rad */
#define CUTOFF_STEP 1.3  /* the ratio of one cutoff that is tried to the next */
#define PAST_THE_DIP 1.5 /* a band this much stronger than the weakest holds motion, not noise */

/* Each point counts for the time around it, so that the cutoff is the same everywhere. */
static void add_points(struct spline_fit *fit, const struct lowpass_request *request)
{
    const double *times = request->times;
    for (size_t i = 0; i < request->count; i++) {
        const struct vec3 offset = vec3_sub(request->points[i], request->points[0]);
        spline_fit_add(fit, times[i] - times[0], 0, (double[]){offset.x, offset.y, offset.z},
                       (times[i + (i + 1 < request->count)] - times[i - (i > 0)]) / 2);
    }
}

static bool solve(const struct spline_fit *fit, double cutoff, double *controls)
{
    const double span = fit->shape.length / fit->shape.spans;
    return spline_fit_solve(fit, span / pow(cutoff * span, 8), controls);
}

/* The RMS second derivative of what lies between two cutoffs. The ends are left out: they flap. */
static double band_strength(const struct spline *shape, const double *a, const double *b)
{
    const int count = spline_points(shape), end = count < 400 ? count / 10 + 1 : 40;
    double sum = 0;
    for (int i = 3 * end; i < 3 * (count - end); i++)
        sum += square(a[i - 3] - 2 * a[i] + a[i + 3] - (b[i - 3] - 2 * b[i] + b[i + 3]));
    return sqrt(sum / count) * square(shape->spans / shape->length);
}

/* Comes down from the highest cutoff while the bands grow weaker. Gives 0 on failure. */
static double choose_cutoff(const struct spline_fit *fit, const struct lowpass_request *request,
                            double *above, double *below)
{
    double cutoff = request->highest, best = cutoff, weakest = INFINITY;
    if (!solve(fit, cutoff, above))
        return 0;
    while (weakest > request->negligible && cutoff > request->lowest) {
        if (!solve(fit, cutoff / CUTOFF_STEP, below))
            return 0;
        double strength = band_strength(&fit->shape, above, below);
        if (strength > PAST_THE_DIP * weakest)
            break;
        if (strength < weakest) {
            weakest = strength;
            best = cutoff;
        }
        cutoff /= CUTOFF_STEP;
        memcpy(above, below, spline_points(&fit->shape) * sizeof(double[3]));
    }
    return best;
}

bool lowpass_spline_fit(struct lowpass_spline *spline, const struct lowpass_request *request)
{
    const double duration = request->times[request->count - 1] - request->times[0];
    struct spline shape = {5, (int)ceil(duration * request->highest / SPAN_SWING), 3, duration,
                           .points = NULL};
    const int numbers = 3 * spline_points(&shape);
    shape.points = allocated(calloc(numbers, 2 * sizeof(double)));
    struct spline_fit fit = spline_fit_begin(shape);
    add_points(&fit, request);
    const double cutoff = choose_cutoff(&fit, request, shape.points, shape.points + numbers);
    const bool solved = cutoff > 0 && solve(&fit, cutoff, shape.points);
    spline_fit_free(&fit);
    const double origin[] = {request->points[0].x, request->points[0].y, request->points[0].z};
    for (int i = 0; i < numbers; i++)
        shape.points[i] += origin[i % 3];
    if (!solved)
        free(shape.points);
    *spline =
        (struct lowpass_spline){request->times[0], cutoff, shape, solved ? shape.points : NULL};
    return solved;
}

void lowpass_spline_at(const struct lowpass_spline *spline, double time, struct vec3 at[3])
{
    spline_in_space(&spline->spline, time - spline->start, 3, at);
}
