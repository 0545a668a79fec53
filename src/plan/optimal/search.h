/* The search for the shortest motion that holds a task's limits, or the calmest of its duration. */
#pragma once

#include "plan/generator.h"

/*
 * The seed is of the joints or, if the task has a joint path, of the progress along that. It need
 * not hold the limits. True if it leaves a segment that check_segment() has passed.
 */
bool optimal_search(const struct task *task, const struct trajectory *seed, int spans,
                    struct segment *segment);

/* Whether a motion of this duration, on this many spans, is small enough to search for. */
bool optimal_is_within_reach(const struct task *task, double duration, int spans);
