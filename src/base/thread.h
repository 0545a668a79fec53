/* Threads that live beside their starter, and the locks that they share. */
#pragma once

#include <pthread.h>

#include "base/error.h"

/* It takes no signals, and has 4 MB of stack. `name`, of up to 15 letters, shows in ps and top. */
bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *context,
                  struct error *error);

/* Blocks SIGTERM, SIGINT and SIGHUP, in every thread to come too. Gives a descriptor for them. */
int ending_signals(void);

/* Holds the mutex from here to the end of the scope. */
#define HOLD_LOCK(mutex)                                                                           \
    __attribute__((cleanup(thread_unlock), unused)) pthread_mutex_t *const held_lock =             \
        (pthread_mutex_lock(mutex), mutex)

void thread_unlock(pthread_mutex_t *const *mutex);
