#include "plan/strategy.h"

#include <string.h>

#define STRATEGY_ROW(name) &(name),
static const struct generator *const strategies[] = {EACH_STRATEGY(STRATEGY_ROW)};

const struct generator *strategy_at(size_t index)
{
    return index < COUNT_OF(strategies) ? strategies[index] : NULL;
}

const struct generator *strategy_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(strategies); i++)
        if (strcmp(strategies[i]->name, name) == 0)
            return strategies[i];
    return NULL;
}
