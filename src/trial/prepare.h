/* The plan that a trial runs: the profile's own, slowed as little as a soft arm needs. */
#pragma once

#include "trial/forecast.h"

/*
 * NULL on failure. A plan that slowing cannot make safe is still given: `forecast`, if it is not
 * NULL, then holds its hazards. An exact arm gets none while its spill guard rests.
 */
struct plan *prepare_trial(const struct settings *settings, struct workload work,
                           struct forecast *forecast, struct error *error);

/* The same with no forecast, on every core. `cancel` may be NULL. */
struct plan *prepare_plan(const struct settings *settings, const atomic_bool *cancel,
                          struct error *error);

/* The same plan with its long repeats cut short: enough to simulate for its highest wave. */
struct plan *prepare_excerpt(const struct settings *settings, const struct plan *whole,
                             struct error *error);
