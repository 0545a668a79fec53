#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MOST_HELPERS = 63 };

struct loop {
    bool (*turn)(void *context, int index);
    void *context;
    atomic_int next, end;
};

int parallel_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

static void end_after(struct loop *loop, int index)
{
    int end = atomic_load(&loop->end);
    while (index < end && !atomic_compare_exchange_weak(&loop->end, &end, index + 1))
        continue;
}

static void *take_turns(void *context)
{
    struct loop *loop = context;
    for (int index; (index = atomic_fetch_add(&loop->next, 1)) < atomic_load(&loop->end);)
        if (!loop->turn(loop->context, index))
            end_after(loop, index);
    return NULL;
}

int parallel_for(int count, int threads, bool (*turn)(void *context, int index), void *context)
{
    struct loop loop = {turn, context, 0, count};
    pthread_t helpers[MOST_HELPERS];
    int started = 0;
    while (started < MOST_HELPERS && started + 1 < threads && started + 1 < count &&
           pthread_create(&helpers[started], NULL, take_turns, &loop) == 0)
        started++;
    take_turns(&loop);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    return atomic_load(&loop.end);
}
