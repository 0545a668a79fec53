/* The cup stays upright, with minimum-jerk timing. */
#include "plan/strategies/carry.h"
#include "plan/strategies/search.h"
#include "plan/strategy.h"

static bool draw(const struct task *task, int variant, double duration,
                 struct trajectory *trajectory)
{
    (void)variant;
    struct timing timing = {.law = TIMING_QUINTIC,
                            .duration = duration,
                            .cruise = (1 - timing_ramp_share(task->path)) * duration};
    return carry(task, &timing, CARRY_PLAIN, trajectory);
}

static bool generate(const struct task *task, struct segment *segment)
{
    return search_family(task, &(struct family){1, draw, 3}, segment);
}

const struct generator level_strategy = {"level", "upright, with minimum-jerk timing", generate};
