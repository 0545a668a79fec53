/* The search for the shortest curve that holds a task's limits, or the calmest of its duration. */
#pragma once

#include "plan/optimal/optimal.h"

/* The seed need not hold the limits. True if it leaves a piece that check_piece() has passed. */
bool optimal_search(const struct task *task, const struct curve *seed, struct piece *piece);
