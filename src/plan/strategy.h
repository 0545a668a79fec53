/* The ways to carry the cup along a path. Each is one file, and one row in strategy.c. */
#pragma once

#include "plan/task.h"

struct strategy {
    const char *name;
    const char *summary;
    /*
     * Fills in the piece through check_piece(), replacing what it held, and gives what that gave.
     * With a given duration it makes the wave as low as it can. On failure the usage tells which
     * limit could not be held. It must be safe to call from many threads.
     */
    bool (*plan)(const struct task *task, struct piece *piece);
};

extern const struct strategy pendulum_strategy, level_strategy, shaped_strategy, tilt_strategy,
    optimal_strategy;

/* NULL past the last, or for an unknown name. */
const struct strategy *strategy_at(size_t index);
const struct strategy *strategy_named(const char *name);
