/* Least-squares B-splines with ever more spans, until one keeps near the lines. */
#include "math/polyline.h"

#include <stdlib.h>

#include "base/error.h"
#include "math/vector.h"

#define PINNED 1e6     /* weight of a point that the curve must pass through */
#define STIFFNESS 1e-3 /* weight against bending, which decides where samples are sparse */
#define MOST_LAG 4     /* tolerances that the curve may run ahead of a sample, or behind */

enum { WINDOW = 4 /* samples each way, over which a corner is felt */ };

struct sample {
    double at[POLYLINE_WIDTH];
    double progress, weight;
};

struct samples {
    struct sample *of;
    size_t count;
};

/* Of b - a and d - c. */
static double dot(const double *a, const double *b, const double *c, const double *d, int width)
{
    double sum = 0;
    for (int i = 0; i < width; i++)
        sum += (b[i] - a[i]) * (d[i] - c[i]);
    return sum;
}

static struct samples take_samples(const struct polyline *line)
{
    const int width = line->width;
    double length = 0;
    for (size_t leg = 1; leg < line->count; leg++)
        length += points_apart(line->points + (leg - 1) * width, line->points + leg * width, width);
    const size_t room = (size_t)(length / line->spacing) + 2 * line->count;
    struct samples samples = {allocated(calloc(room, sizeof *samples.of)), 0};
    for (size_t leg = 1; leg < line->count; leg++) {
        const double *to = line->points + leg * width, *from = to - width;
        const long parts = lround(greater(points_apart(from, to, width) / line->spacing, 1));
        for (long i = leg > 1; i <= parts; i++) {
            struct sample *sample = &samples.of[samples.count++];
            for (int c = 0; c < width; c++)
                sample->at[c] = from[c] + (to[c] - from[c]) * (double)i / (double)parts;
            sample->weight =
                i == 0 || (i == parts && (line->through || leg + 1 == line->count)) ? PINNED : 1;
        }
    }
    return samples;
}

/* For a given sideways acceleration, speed goes as the root of the radius. */
static void spread_progress(const struct polyline *line, struct samples samples)
{
    const int width = line->width;
    struct sample *s = samples.of;
    for (size_t i = 1; i < samples.count; i++) {
        const double *before = s[i > WINDOW ? i - WINDOW : 0].at, *at = s[i].at;
        const double *after = s[i + WINDOW < samples.count ? i + WINDOW : i].at;
        const double lengths = points_apart(before, at, width) * points_apart(at, after, width);
        const double bend =
            lengths > 0 ? acos(clamp(dot(before, at, at, after, width) / lengths, -1, 1)) : 0;
        s[i].progress =
            s[i - 1].progress + points_apart(s[i - 1].at, at, width) *
                                    sqrt(1 + bend * line->tight / (WINDOW * line->spacing));
    }
    for (size_t i = 1; i < samples.count; i++)
        s[i].progress /= s[samples.count - 1].progress;
}

static bool fit_points(struct samples samples, struct spline *curve)
{
    /* Measured in spans, so that the stiffness means the same for any number of them. */
    const int spans = curve->spans, width = curve->width;
    struct spline_fit fit = spline_fit_begin((struct spline){5, spans, width, spans, NULL});
    for (const struct sample *s = samples.of; s < samples.of + samples.count; s++)
        spline_fit_add(&fit, s->progress * spans, 0, s->at, s->weight);
    for (int span = 0; span < spans; span++)
        for (int i = 0; i < 3; i++)
            spline_fit_add(&fit, span + 0.499 * i, 2 + i, NULL, STIFFNESS);
    const bool solved = spline_fit_solve(&fit, 0, curve->points);
    spline_fit_free(&fit);

    /* Shears it by the trifle that puts its ends exactly in place. */
    double first[POLYLINE_WIDTH], last[POLYLINE_WIDTH];
    spline_at(curve, 0, 0, first);
    spline_at(curve, 1, 0, last);
    for (int i = 0; i < spline_points(curve); i++)
        for (int c = 0; c < width; c++)
            curve->points[i * width + c] +=
                (samples.of->at[c] - first[c]) * (1 - (i - 2.0) / spans) +
                (samples.of[samples.count - 1].at[c] - last[c]) * (i - 2.0) / spans;
    return solved;
}

/* From the lines about one sample. */
static double off_line(const struct polyline *line, struct samples samples, size_t index,
                       const double *point)
{
    const size_t reach = (size_t)(MOST_LAG * line->tolerance / line->spacing) + 2;
    double least = INFINITY;
    for (size_t i = index > reach ? index - reach : 1; i < index + reach && i < samples.count;
         i++) {
        const double *a = samples.of[i - 1].at, *b = samples.of[i].at;
        const double leg = dot(a, b, a, b, line->width), ahead = dot(a, b, a, point, line->width);
        const double share = clamp(ahead / leg, 0, 1);
        least =
            lesser(least, dot(a, point, a, point, line->width) + share * (share * leg - 2 * ahead));
    }
    return sqrt(greater(least, 0));
}

static bool is_near(const struct polyline *line, struct samples samples, const struct spline *curve)
{
    for (size_t i = 0; i < samples.count; i++) {
        double point[POLYLINE_WIDTH];
        spline_at(curve, samples.of[i].progress, 0, point);
        const double miss = points_apart(point, samples.of[i].at, line->width) / line->tolerance;
        if (miss > (samples.of[i].weight == PINNED ? 0.002 : MOST_LAG) ||
            (miss > 1 && off_line(line, samples, i, point) > line->tolerance))
            return false;
    }
    return true;
}

struct spline polyline_smooth(const struct polyline *line)
{
    const struct samples samples = take_samples(line);
    spread_progress(line, samples);
    struct spline curve = {5, 1, line->width, 1, NULL};
    for (;; curve.spans += 1 + curve.spans / 4) {
        free(curve.points);
        curve.points = allocated(calloc(spline_points(&curve), line->width * sizeof(double)));
        if ((fit_points(samples, &curve) && is_near(line, samples, &curve)) ||
            (size_t)curve.spans > 2 * samples.count)
            break;
    }
    free(samples.of);
    return curve;
}
