#include "plan/strategy.h"

#include <string.h>

static const struct strategy *const strategies[] = {
    &pendulum_strategy, &level_strategy, &shaped_strategy, &tilt_strategy, &optimal_strategy,
};

const struct strategy *strategy_at(size_t index)
{
    return index < COUNT_OF(strategies) ? strategies[index] : NULL;
}

const struct strategy *strategy_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(strategies); i++)
        if (strcmp(strategies[i]->name, name) == 0)
            return strategies[i];
    return NULL;
}
