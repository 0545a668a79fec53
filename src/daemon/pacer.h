/*
 * Wakes a thread on absolute deadlines. The kernel wakes a sleeper tens of microseconds late, so
 * for punctual ticks it sleeps short by as much as that takes on this machine, and spins the rest.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

enum { PACER_PRIORITY = 80 };                                   /* SCHED_FIFO */
enum { LATENESS_BINS_AN_OCTAVE = 16, LATENESS_BINS = 30 * 16 }; /* from 1 ns to 1 s */

struct pacer {
    double start, period; /* s */
    long tick;
    double margin; /* by which it sleeps short, s */
};

struct privileges {
    bool realtime, locked;
};

/* Takes real-time priority for the calling thread and locks the program's memory, where allowed. */
struct privileges pacer_claim_privileges(void);

void pacer_init(struct pacer *pacer, double rate);

/* Waits for the next deadline, spinning only if `punctual`. Gives how late it is, s. */
double pacer_wait(struct pacer *pacer, bool punctual);

double pacer_deadline(const struct pacer *pacer);

/* Gives up the deadlines that a tick this late has missed. */
void pacer_skip(struct pacer *pacer, double late);

/* A histogram of how late ticks are. One thread adds to it while others read. Zeros are empty. */
struct lateness {
    atomic_uint bins[LATENESS_BINS];
};

void lateness_add(struct lateness *lateness, double seconds);
void lateness_clear(struct lateness *lateness);

/* What this share of ticks stayed under, s; rounded up by at most 5 %. 0 if there were none. */
double lateness_quantile(const struct lateness *lateness, double share);
