/* The pendulum run backwards: the cup's axis follows the specific force along a planned path. */
#include "plan/carry.h"
#include "plan/search.h"
#include "plan/strategy.h"

static bool draw(const struct task *task, int variant, double duration, struct piece *piece)
{
    struct timing timing = timing_smooth(task->path, variant, duration);
    return carry_aligned(task, &timing, &piece->track);
}

static bool plan(const struct task *task, struct piece *piece)
{
    const struct family family = {SMOOTH_TIMINGS, draw, 5};
    return search_family(task, &family, piece);
}

const struct strategy tilt_strategy = {"tilt", "tilted to follow the force along a planned path",
                                       plan};
