#include "daemon/lateness.h"

#include "base/scalar.h"

enum { BINS = LATENESS_OCTAVES * LATENESS_BINS_AN_OCTAVE };

void lateness_add(struct lateness *lateness, double seconds)
{
    double bin = LATENESS_BINS_AN_OCTAVE * log2(greater(seconds * 1e9, 1));
    atomic_fetch_add_explicit(&lateness->bins[(int)lesser(bin, BINS - 1)], 1, memory_order_relaxed);
}

void lateness_clear(struct lateness *lateness)
{
    for (int i = 0; i < BINS; i++)
        atomic_store_explicit(&lateness->bins[i], 0, memory_order_relaxed);
}

double lateness_quantile(const struct lateness *lateness, double share)
{
    double up_to[BINS], count = 0;
    for (int i = 0; i < BINS; i++)
        up_to[i] = count += atomic_load_explicit(&lateness->bins[i], memory_order_relaxed);
    int bin = 0;
    while (bin < BINS - 1 && up_to[bin] < share * count)
        bin++;
    return count > 0 ? 1e-9 * exp2((bin + 1.0) / LATENESS_BINS_AN_OCTAVE) : 0;
}
