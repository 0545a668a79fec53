/*
 * Discrete-event time for the calling thread and every thread that it then starts. They become
 * coroutines that run one at a time, and the clock moves only when all of them wait. So drivers,
 * emulator and daemon run unchanged, as fast as they compute, and the same way every time.
 * The linker's --wrap, in cmake/tests.cmake, brings their calls here.
 */
#pragma once

#include <pthread.h>

/* Each real thread may have a clock of its own. Stop it once its threads are joined. */
void virtual_clock_start(void);
void virtual_clock_stop(void);

/* Holds up every thread but the caller and `spared` for that long, s, as SIGSTOP would. */
void virtual_clock_stall(double duration, pthread_t spared);
