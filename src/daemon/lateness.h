/* A histogram of how late ticks are. One thread adds to it while others read. */
#pragma once

#include <stdatomic.h>

enum { LATENESS_OCTAVES = 30, LATENESS_BINS_AN_OCTAVE = 16 }; /* from 1 ns to 1 s */

/* All zeros is empty. */
struct lateness {
    atomic_uint bins[LATENESS_OCTAVES * LATENESS_BINS_AN_OCTAVE];
};

void lateness_add(struct lateness *lateness, double seconds);
void lateness_clear(struct lateness *lateness);

/* What this share of ticks stayed under, s; rounded up by at most 5 %. 0 if there were none. */
double lateness_quantile(const struct lateness *lateness, double share);
