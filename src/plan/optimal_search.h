/* The search for the shortest curve that holds a task's limits, or the calmest of its duration. */
#pragma once

#include "plan/optimal.h"

/*
 * Starts from `seed`, which need not hold the limits, and keeps the force along the axis within
 * `heave` of 1 g. True if it leaves a piece that check_piece() has passed.
 */
bool optimal_search(const struct task *task, const struct curve *seed, double heave,
                    struct piece *piece);
