#include "daemon/pacer.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "base/clock.h"
#include "base/scalar.h"

#define LEAST_MARGIN 10e-6 /* s */
#define MOST_MARGIN 500e-6 /* s */
#define MOST_SPIN 0.3      /* share of the period */
/* With these the margin settles where one wake-up in 500 overshoots it. */
#define MARGIN_GROWTH 1.1
#define MARGIN_DECAY 0.9998

struct privileges pacer_claim_privileges(void)
{
    prctl(PR_SET_TIMERSLACK, 1);
    struct sched_param priority = {PACER_PRIORITY};
    /* Not MCL_FUTURE: under a small limit that would make the planner's allocations fail. */
    return (struct privileges){pthread_setschedparam(pthread_self(), SCHED_FIFO, &priority) == 0,
                               mlockall(MCL_CURRENT) == 0};
}

void pacer_init(struct pacer *pacer, double rate)
{
    *pacer = (struct pacer){.start = clock_now(), .period = 1 / rate, .margin = 100e-6};
}

double pacer_deadline(const struct pacer *pacer)
{
    return pacer->start + (double)pacer->tick * pacer->period;
}

double pacer_wait(struct pacer *pacer, bool punctual)
{
    pacer->tick++;
    double deadline = pacer_deadline(pacer);
    double alarm = punctual ? deadline - pacer->margin : deadline;
    clock_sleep_until(alarm);
    double now = clock_now();
    double margin = pacer->margin * (now - alarm > pacer->margin ? MARGIN_GROWTH : MARGIN_DECAY);
    pacer->margin = clamp(margin, LEAST_MARGIN, lesser(MOST_MARGIN, MOST_SPIN * pacer->period));
    while (now < deadline)
        now = clock_now();
    return now - deadline;
}

void pacer_skip(struct pacer *pacer, double late)
{
    pacer->tick += (long)(late / pacer->period);
}

void lateness_add(struct lateness *lateness, double seconds)
{
    double bin = LATENESS_BINS_AN_OCTAVE * log2(greater(seconds * 1e9, 1));
    atomic_fetch_add_explicit(&lateness->bins[(int)lesser(bin, LATENESS_BINS - 1)], 1,
                              memory_order_relaxed);
}

void lateness_clear(struct lateness *lateness)
{
    for (int i = 0; i < LATENESS_BINS; i++)
        atomic_store_explicit(&lateness->bins[i], 0, memory_order_relaxed);
}

double lateness_quantile(const struct lateness *lateness, double share)
{
    double up_to[LATENESS_BINS], count = 0;
    for (int i = 0; i < LATENESS_BINS; i++)
        up_to[i] = count += atomic_load_explicit(&lateness->bins[i], memory_order_relaxed);
    int bin = 0;
    while (bin < LATENESS_BINS - 1 && up_to[bin] < share * count)
        bin++;
    return count > 0 ? 1e-9 * exp2((bin + 1.0) / LATENESS_BINS_AN_OCTAVE) : 0;
}
