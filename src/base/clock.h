/* The time base of the daemon and its devices: CLOCK_MONOTONIC, in seconds. */
#pragma once

#include <time.h>

double clock_now(void);
struct timespec clock_timespec(double seconds);

/* Sleeps on through signals. */
void clock_sleep_until(double time);

/* What the calling thread has used of a core, s. */
double clock_cpu(void);
