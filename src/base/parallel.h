/* A loop whose turns are spread over several threads. */
#pragma once

#include <stdbool.h>

/* How many cores this process may use. */
int parallel_cores(void);

/*
 * Calls `turn` for 0 to count - 1, on at most `threads` threads, of which the caller's is one. A
 * turn that gives false ends the loop. Gives how many turns count: up to and with the first such,
 * whatever the number of threads. Some later ones may have run too.
 */
int parallel_for(int count, int threads, bool (*turn)(void *context, int index), void *context);
