/* The plan that a trial runs: the profile's own, slowed where a soft arm needs it. */
#pragma once

#include "config/settings.h"

/* NULL on failure. `cancel` may be NULL. */
struct plan *prepare_plan(const struct settings *settings, const atomic_bool *cancel,
                          struct error *error);
