/* The range of wave to expect from a real arm, by simulating the arms that it might be. */
#pragma once

#include <stdatomic.h>

#include "settings/settings.h"

struct prediction {
    double low, median, high; /* of the peak wave, m; 19 arms in 20 should lie from low to high */
};

/*
 * Changes settings so that each seed draws an arm that the real one might be: about the figures in
 * `servos`, within their stated uncertainty. It also drops the faults, and what was learned, which
 * suits one arm only. Use it on a shallow copy.
 */
void predict_settings(struct settings *settings);

/* `cancel` may be NULL. */
bool predict_wave(const struct settings *settings, const struct plan *plan,
                  const atomic_bool *cancel, struct prediction *prediction, struct error *error);
