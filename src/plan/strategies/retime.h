/* Time-optimal path parameterisation: the fastest timing of a path in joint space. */
#pragma once

#include "plan/planner.h"

/*
 * Adds a motion on the path of `given`: that between its knots if they have true speeds, and
 * otherwise straight lines with the corners rounded. It is no slower than the task's own `given`,
 * if that holds the limits. False with the error set.
 */
bool retime(struct planner *planner, struct task task, const struct trajectory *given,
            bool has_speeds);
