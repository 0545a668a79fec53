/* The plan that a trial runs: the profile's own, slowed where a soft arm needs it. */
#pragma once

#include "settings/settings.h"

/* Uses every core that the process may. NULL on failure. `cancel` may be NULL. */
struct plan *prepare_plan(const struct settings *settings, const atomic_bool *cancel,
                          struct error *error);

/* The same plan, whatever the number of threads; the caller's is one of them. */
struct plan *prepare_plan_on(int threads, const struct settings *settings,
                             const atomic_bool *cancel, struct error *error);

/* The same plan with its long repeats cut short: enough to simulate for its highest wave. */
struct plan *prepare_excerpt(const struct settings *settings, const struct plan *whole,
                             struct error *error);
