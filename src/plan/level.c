/* The cup stays upright, with minimum-jerk timing. */
#include "plan/carry.h"
#include "plan/search.h"
#include "plan/strategy.h"

static bool draw(const struct task *task, int variant, double duration, struct piece *piece)
{
    (void)variant;
    struct timing timing = {.law = TIMING_QUINTIC,
                            .duration = duration,
                            .cruise = (1 - timing_ramp_share(task->path)) * duration};
    return carry_upright(task, &timing, &piece->track);
}

static bool plan(const struct task *task, struct piece *piece)
{
    return search_family(task, &(struct family){1, draw, 3}, piece);
}

const struct strategy level_strategy = {"level", "upright, with minimum-jerk timing", plan};
