/* The generators that carry the cup along a path. Each is a file in strategies/, and a row here. */
#pragma once

#include "plan/generator.h"

#define EACH_STRATEGY(ROW)                                                                         \
    ROW(pendulum_strategy)                                                                         \
    ROW(level_strategy)                                                                            \
    ROW(shaped_strategy)                                                                           \
    ROW(tilt_strategy)                                                                             \
    ROW(optimal_strategy)

#define STRATEGY_DECLARATION(name) extern const struct generator name;
EACH_STRATEGY(STRATEGY_DECLARATION)

/* NULL past the last, or for an unknown name. */
const struct generator *strategy_at(size_t index);
const struct generator *strategy_named(const char *name);
