/* The pendulum run backwards: the cup's axis follows the specific force along a planned path. */
#include "plan/carry.h"
#include "plan/search.h"
#include "plan/strategy.h"

enum { ROUNDINGS = 3 };

/* Short ramps suit a move that speed limits, and long rounding one that the wrist limits. */
static const double ramps[] = {0.5, 0.35, 0.25, 0.15};
static const double roundings[][ROUNDINGS] = {
    {0.18, 0.1, 0.05}, {0.12, 0.1, 0.05}, {0.15, 0.03, 0.02}, {0.1, 0.05, 0.03}}; /* of the time */

static struct timing timing_of(const struct path *path, size_t variant, double duration)
{
    if (variant-- == 0)
        return (struct timing){.law = TIMING_NONIC, .duration = duration};
    double share = timing_ramp_share(path), widths[ROUNDINGS];
    for (int i = 0; i < ROUNDINGS; i++)
        widths[i] = roundings[variant / COUNT_OF(ramps)][i] * share * duration;
    return timing_boxed(duration, ramps[variant % COUNT_OF(ramps)] * share, widths, ROUNDINGS);
}

static bool draw(const struct task *task, int variant, double duration, struct piece *piece)
{
    struct timing timing = timing_of(task->path, variant, duration);
    return carry_aligned(task, &timing, &piece->track);
}

static bool plan(const struct task *task, struct piece *piece)
{
    const struct family family = {1 + COUNT_OF(ramps) * COUNT_OF(roundings), draw, 5};
    return search_family(task, &family, piece);
}

const struct strategy tilt_strategy = {"tilt", "tilted to follow the force along a planned path",
                                       plan};
