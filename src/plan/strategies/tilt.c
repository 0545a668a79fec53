/* The pendulum run backwards: the cup's axis follows the specific force along a planned path. */
#include "plan/strategies/carry.h"
#include "plan/strategies/search.h"
#include "plan/strategy.h"

static bool draw(const struct task *task, int variant, double duration,
                 struct trajectory *trajectory)
{
    struct timing timing = timing_smooth(task->path, variant, duration);
    return carry(task, &timing, CARRY_ALIGNED, trajectory);
}

static bool generate(const struct task *task, struct segment *segment)
{
    const struct family family = {SMOOTH_TIMINGS, draw, 5};
    return search_family(task, &family, segment);
}

const struct generator tilt_strategy = {"tilt", "tilted to follow the force along a planned path",
                                        generate};
