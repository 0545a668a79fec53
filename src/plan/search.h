/* Picks from a family of motions the shortest that holds the limits, or the calmest in a given
 * time. */
#pragma once

#include "plan/task.h"

enum { VARIANTS_MAX = 24 };

struct family {
    int variants; /* the first should be one that any step can hold, given time */
    /* Makes the piece's track. False if there is none of this duration within the arm's reach. */
    bool (*draw)(const struct task *task, int variant, double duration, struct piece *piece);
    int steepness; /* no limit's use falls faster than this power of the duration, but for beats */
};

/* As for strategy.plan. */
bool search_family(const struct task *task, const struct family *family, struct piece *piece);
