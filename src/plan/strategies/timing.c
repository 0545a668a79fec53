#include "plan/strategies/timing.h"

#define QUINTIC_TOP_SPEED 1.875

/* Adds factor t^degree and its derivatives. */
static inline void add_power(double sum[PATH_ORDERS], double factor, double t, int degree)
{
    double powers[10] = {1};
    for (int i = 1; i <= degree; i++)
        powers[i] = powers[i - 1] * t;
    for (int order = 0; order < PATH_ORDERS && order <= degree; order++) {
        sum[order] += factor * powers[degree - order];
        factor *= degree - order;
    }
}

/* From the coefficients of u^lowest to u^(2 lowest - 1), with u = time / duration. */
static inline void polynomial(const double *coefficients, int lowest, double height, double time,
                              double duration, double progress[PATH_ORDERS])
{
    for (int i = 0; i < lowest; i++)
        add_power(progress, coefficients[i], time / duration, lowest + i);
    for (int order = 0; order < PATH_ORDERS; order++) {
        progress[order] *= height;
        height /= duration;
    }
}

static void cruising(const struct timing *timing, double time, double speed,
                     double progress[PATH_ORDERS])
{
    progress[0] = 0.5 + speed * (time - timing->duration / 2);
    progress[1] = speed;
}

static void quintic(const struct timing *timing, double time, double progress[PATH_ORDERS])
{
    double ramps = timing->duration - timing->cruise;
    double height = ramps / (ramps + QUINTIC_TOP_SPEED * timing->cruise);
    if (time > ramps / 2)
        cruising(timing, time, QUINTIC_TOP_SPEED * height / ramps, progress);
    else
        polynomial((const double[]){10, -15, 6}, 3, height, time, ramps, progress);
}

/* Each box takes a difference across its width, down to a bare power of time. */
static void add_differences(const struct timing *timing, int box, double factor, double time,
                            double progress[PATH_ORDERS])
{
    add_power(progress, factor, time, timing->boxes);
    for (; box < timing->boxes; box++)
        if (time > timing->width[box])
            add_differences(timing, box + 1, -factor, time - timing->width[box], progress);
}

static void boxed(const struct timing *timing, double time, double progress[PATH_ORDERS])
{
    if (time >= timing->duration - timing->width[0]) {
        cruising(timing, time, 1 / timing->width[0], progress);
        return;
    }
    double divisor = 1;
    for (int box = 0; box < timing->boxes; box++)
        divisor *= (box + 1) * timing->width[box];
    add_differences(timing, 0, 1 / divisor, time, progress);
}

static void first_half(const struct timing *timing, double time, double progress[PATH_ORDERS])
{
    if (timing->law == TIMING_BOXED)
        boxed(timing, time, progress);
    else if (timing->law == TIMING_QUINTIC)
        quintic(timing, time, progress);
    else
        polynomial((const double[]){126, -420, 540, -315, 70}, 5, 1, time, timing->duration,
                   progress);
}

void timing_at(const struct timing *timing, double time, double progress[PATH_ORDERS])
{
    for (int order = 0; order < PATH_ORDERS; order++)
        progress[order] = 0;
    double from_an_end = lesser(time, timing->duration - time);
    if (from_an_end > 0)
        first_half(timing, from_an_end, progress);
    if (from_an_end < time) {
        progress[0] = 1 - progress[0];
        progress[2] = -progress[2];
        progress[4] = -progress[4];
    }
}

int timing_breaks(const struct timing *timing, double times[TIMING_BREAKS])
{
    double ramp = (timing->duration - timing->cruise) / 2;
    const double halves[] = {ramp, timing->duration - ramp};
    const double *widths = timing->law == TIMING_BOXED ? timing->width : halves;
    int boxes = timing->law == TIMING_BOXED ? timing->boxes : 2;
    int count = 1;
    times[0] = 0;
    /* Every sum of widths: each box merges the sums so far with the same shifted by its width. */
    for (int box = 0; box < boxes; box++, count *= 2) {
        int plain = count - 1, shifted = count - 1;
        for (int out = 2 * count - 1; shifted >= 0; out--)
            times[out] = plain >= 0 && times[plain] > times[shifted] + widths[box]
                             ? times[plain--]
                             : times[shifted--] + widths[box];
    }
    times[count - 1] = timing->duration;
    return count;
}

struct timing timing_boxed(double duration, double ramp, const double *rounding, int count)
{
    struct timing timing = {.law = TIMING_BOXED, .boxes = 2 + count, .duration = duration};
    double trapezoid = duration;
    for (int i = 0; i < count; i++) {
        timing.width[2 + i] = rounding[i];
        trapezoid -= rounding[i];
    }
    timing.width[0] = (1 - ramp) * trapezoid;
    timing.width[1] = ramp * trapezoid;
    return timing;
}

double timing_ramp_share(const struct path *path)
{
    const double ramped = 0.6; /* m */
    return path->kind == PATH_LINE ? 1 : lesser(1, ramped / path->length);
}

struct timing timing_smooth(const struct path *path, int variant, double duration)
{
    /* Short ramps suit a move that speed limits, and long rounding one that the wrist limits. */
    static const double ramps[] = {0.25, 0.15, 0.35, 0.5};
    static const double roundings[][3] = {{0.12, 0.1, 0.05},
                                          {0.1, 0.05, 0.03},
                                          {0.18, 0.1, 0.05},
                                          {0.15, 0.03, 0.02}}; /* of the time */
    _Static_assert(SMOOTH_TIMINGS == 1 + COUNT_OF(ramps) * COUNT_OF(roundings), "one of each pair");
    if (variant-- == 0)
        return (struct timing){.law = TIMING_NONIC, .duration = duration};
    double share = timing_ramp_share(path), widths[COUNT_OF(roundings[0])];
    for (size_t i = 0; i < COUNT_OF(widths); i++)
        widths[i] = roundings[variant % COUNT_OF(roundings)][i] * share * duration;
    return timing_boxed(duration, ramps[variant / COUNT_OF(roundings)] * share, widths,
                        COUNT_OF(widths));
}
