/* Picks from a family of motions the shortest that holds the limits, or the calmest if timed. */
#pragma once

#include "plan/generator.h"

enum { VARIANTS_MAX = 24 };

struct family {
    int variants; /* the first should be one that any step can hold, given time */
    /* From rest, into an empty trajectory. False if none of this duration is within reach. */
    bool (*draw)(const struct task *task, int variant, double duration,
                 struct trajectory *trajectory);
    int steepness; /* no limit's use falls faster than this power of the duration, but for beats */
};

/* As for a generator. A start that is not at rest is blended in. */
bool search_family(const struct task *task, const struct family *family, struct segment *segment);
