#include "trial/ensemble.h"

#include <pthread.h>

#include "base/parallel.h"

struct running {
    const struct ensemble *ensemble;
    pthread_t caller;
    atomic_int done;
};

static bool run_member(void *context, int member)
{
    struct running *running = context;
    const struct ensemble *ensemble = running->ensemble;
    struct simulation simulation = ensemble->simulation;
    simulation.seed += (uint64_t)member;
    struct outcome outcome;
    struct error error;
    const bool ran =
        (!ensemble->vary || ensemble->vary(ensemble->context, member, &simulation, &error)) &&
        simulate(&simulation, &outcome, &error);
    const bool goes_on = ensemble->take(ensemble->context, member, ran ? &outcome : NULL, &error);
    const int done = atomic_fetch_add(&running->done, 1) + 1;
    if (ensemble->progress && pthread_equal(pthread_self(), running->caller))
        ensemble->progress(ensemble->context, done);
    return goes_on;
}

int ensemble_run(const struct ensemble *ensemble)
{
    struct running running = {ensemble, pthread_self(), 0};
    const int threads = ensemble->threads ? ensemble->threads : parallel_cores();
    return parallel_for(ensemble->members, threads, run_member, &running);
}
