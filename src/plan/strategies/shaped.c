/*
 * The cup stays upright, with input shaping. A moving average as long as the period of the slosh
 * passes nothing at that frequency; a second one widens the notch.
 */
#include "plan/strategies/carry.h"
#include "plan/strategies/search.h"
#include "plan/strategy.h"

#define LEAST_TRAPEZOID 0.02 /* s */

static const struct {
    double ramp;
    int averages;
} variants[] = {{0.5, 1}, {0.35, 1}, {0.25, 1}, {0.15, 1},
                {0.5, 2}, {0.35, 2}, {0.25, 2}, {0.15, 2}};

static bool draw(const struct task *task, int variant, double duration,
                 struct trajectory *trajectory)
{
    const double period = 2 * M_PI / payload_main_mode(task->models.payload).frequency;
    const int averages = variants[variant].averages;
    if (duration < averages * period + LEAST_TRAPEZOID)
        return false;
    struct timing timing =
        timing_boxed(duration, variants[variant].ramp * timing_ramp_share(task->path),
                     (double[]){period, period}, averages);
    return carry(task, &timing, CARRY_PLAIN, trajectory);
}

static bool generate(const struct task *task, struct segment *segment)
{
    return search_family(task, &(struct family){COUNT_OF(variants), draw, 4}, segment);
}

const struct generator shaped_strategy = {"shaped", "upright, shaped at the slosh frequency",
                                          generate};
