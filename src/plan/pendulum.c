/* The cup hangs from a steered pendulum. Planning runs that model to choose and check its time. */
#include <string.h>

#include "plan/search.h"
#include "plan/strategy.h"

enum { LEAST_STEPS = 64, USUAL_TIMINGS = 3 };

/*
 * On a line, the smoothest way is to tell the pendulum only where and when to end. On a curve, or
 * where that would be too fast at its peak, it chases an aim that cruises along the path.
 */
static bool draw(const struct task *task, int variant, double duration, struct piece *piece)
{
    struct swing *swing = &piece->swing;
    memset(swing, 0, sizeof *swing); /* its padding goes into the log */
    swing->shape = task->path->shape;
    swing->timing = timing_smooth(task->path, variant, duration);
    swing->rod = task->pendulum_ratio * task->cup->height;
    swing->depth = task->model->depth[0];
    swing->steps = (int)greater(ceil(duration / SWING_LONGEST_STEP), LEAST_STEPS);
    swing->chases = variant > 0 || swing->shape.kind != PATH_LINE;
    memcpy(swing->to, task->to, sizeof swing->to);

    struct swinging swinging;
    swing_begin(&swinging, swing, task->path->controls, task->from);
    trajectory_add(&piece->track, 0, &swinging.knot.joints);
    while (swinging.step < swing->steps) {
        if (!swing_advance(&swinging, swing, task->path->controls, &task->rig->robot))
            return false;
        trajectory_add(&piece->track, swinging.knot.time, &swinging.knot.joints);
    }
    return true;
}

static bool plan(const struct task *task, struct piece *piece)
{
    /* The other timings are seldom calmer, but one of them may meet a duration that these miss. */
    return (!task->thorough &&
            search_family(task, &(struct family){USUAL_TIMINGS, draw, 5}, piece)) ||
           search_family(task, &(struct family){SMOOTH_TIMINGS, draw, 5}, piece);
}

const struct strategy pendulum_strategy = {"pendulum", "hanging from a steered pendulum, live",
                                           plan};
