#include "base/thread.h"

#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>

enum { STACK_SIZE = 4 << 20 }; /* the control thread needs most of it, for the follower */

bool thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *context,
                  struct error *error)
{
    sigset_t all;
    sigfillset(&all);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setsigmask_np(&attributes, &all);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    int failure = pthread_create(thread, &attributes, run, context);
    pthread_attr_destroy(&attributes);
    if (failure)
        return FAIL(error, STATUS_RIG_FAULT,
                    "The %s thread cannot start: %s. Raise the limit that \"ulimit -u\" shows, or "
                    "free some memory.",
                    name, strerror(failure));
    pthread_setname_np(*thread, name);
    return true;
}

int ending_signals(void)
{
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGTERM);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &ending, NULL);
    return signalfd(-1, &ending, SFD_CLOEXEC);
}

void thread_unlock(pthread_mutex_t *const *mutex)
{
    pthread_mutex_unlock(*mutex);
}
