/* Settings text has no line numbers. These carry them, so that the daemon's errors can name one. */
#pragma once

#include <jansson.h>

#include "plan/profile.h"

/* The line of the start, then that of each step. */
json_t *step_lines(const struct profile *profile);
void step_lines_restore(struct profile *profile, const json_t *lines);
