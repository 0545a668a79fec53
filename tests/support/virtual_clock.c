#include "support/virtual_clock.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <semaphore.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <ucontext.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/scalar.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#define START_SWITCH __sanitizer_start_switch_fiber
#define FINISH_SWITCH __sanitizer_finish_switch_fiber
#else
#define START_SWITCH(...) ((void)0)
#define FINISH_SWITCH(...) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(...) ((void)0)
#endif

enum { STACK_SIZE = 8 << 20 };

#define EPOCH 1000.0   /* s */
#define GLANCE 0.25e-6 /* what reading the clock takes, so that a spin on it ends, s */
#define RETRY 1e-4     /* between tries at a lock, s */

/* What a thread waits for: the first of these. */
struct wait {
    double until; /* s */
    struct pollfd *watches;
    nfds_t watch_count;
    sem_t *semaphore;
    const struct task *joined;
};

struct task {
    struct task *next; /* in a ring */
    ucontext_t context;
    const void *stack;
    size_t stack_size;
    void *(*run)(void *);
    void *argument;
    struct wait wait;
    double stalled_until; /* s */
    bool done;
};

static _Thread_local struct task *running, *previous; /* NULL on the real clock */
static _Thread_local double now;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*): the linker chooses these names.
#define WRAP(name) __typeof__(name) __real_##name, __wrap_##name
WRAP(clock_gettime);
WRAP(clock_nanosleep);
WRAP(ppoll);
WRAP(sem_wait);
WRAP(sem_clockwait);
WRAP(pthread_create);
WRAP(pthread_join);
WRAP(pthread_mutex_lock);
WRAP(pthread_setschedparam);
WRAP(pthread_setname_np);
WRAP(mlockall);

static double seconds_in(const struct timespec *time)
{
    return time ? (double)time->tv_sec + 1e-9 * (double)time->tv_nsec : INFINITY;
}

static bool is_ready(const struct task *task)
{
    const struct wait *wait = &task->wait;
    int posted = 0;
    if (task->done || now < task->stalled_until)
        return false;
    if (wait->semaphore)
        sem_getvalue(wait->semaphore, &posted);
    return now >= wait->until || posted > 0 || (wait->joined && wait->joined->done) ||
           (wait->watches && poll(wait->watches, wait->watch_count, 0) > 0);
}

/* Round robin. When nobody can run, the clock jumps to the first time at which one may. */
static struct task *next_ready(void)
{
    for (;;) {
        double soonest = INFINITY;
        struct task *task = running;
        do {
            task = task->next;
            if (is_ready(task))
                return task;
            if (!task->done)
                soonest = lesser(soonest, now < task->stalled_until ? task->stalled_until
                                                                    : task->wait.until);
        } while (task != running);
        if (isinf(soonest)) {
            fputs("Every thread on the virtual clock waits for ever.\n", stderr);
            abort();
        }
        now = soonest;
    }
}

static void await(struct wait wait)
{
    int cause = errno;
    running->wait = wait;
    struct task *next = next_ready();
    if (next != running) {
        __attribute__((unused)) void *frames = NULL;
        previous = running;
        running = next;
        START_SWITCH(previous->done ? NULL : &frames, next->stack, next->stack_size);
        swapcontext(&previous->context, &next->context);
        FINISH_SWITCH(frames, &previous->stack, &previous->stack_size);
    }
    errno = cause;
}

static void enter(void)
{
    FINISH_SWITCH(NULL, &previous->stack, &previous->stack_size);
    running->argument = running->run(running->argument);
    running->done = true;
    await((struct wait){0});
}

void virtual_clock_start(void)
{
    running = allocated(calloc(1, sizeof *running));
    running->next = running;
    now = EPOCH;
}

void virtual_clock_stop(void)
{
    free(running);
    running = NULL;
}

static struct task *task_of(pthread_t thread)
{
    struct task *task = running->next;
    while (task != running && (pthread_t)task != thread)
        task = task->next;
    return task;
}

void virtual_clock_stall(double duration, pthread_t spared)
{
    for (struct task *task = running->next; task != running; task = task->next)
        if (task != task_of(spared))
            task->stalled_until = now + duration;
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument)
{
    if (!running)
        return __real_pthread_create(thread, attributes, run, argument);
    void *stack =
        mmap(NULL, STACK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (stack == MAP_FAILED)
        return EAGAIN;
    struct task *task = allocated(calloc(1, sizeof *task));
    *task = (struct task){running->next, .stack = stack, STACK_SIZE, run, argument};
    getcontext(&task->context);
    task->context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    makecontext(&task->context, enter, 0);
    running->next = task;
    *thread = (pthread_t)task;
    return 0;
}

int __wrap_pthread_join(pthread_t thread, void **result)
{
    if (!running)
        return __real_pthread_join(thread, result);
    struct task *task = task_of(thread), *before = task;
    await((struct wait){.until = INFINITY, .joined = task});
    if (result)
        *result = task->argument;
    while (before->next != task)
        before = before->next;
    before->next = task->next;
    ASAN_UNPOISON_MEMORY_REGION(task->stack, STACK_SIZE);
    munmap((void *)task->stack, STACK_SIZE);
    free(task);
    return 0;
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
    if (!running || clock != CLOCK_MONOTONIC)
        return __real_clock_gettime(clock, time);
    now += GLANCE;
    *time = clock_timespec(now);
    return 0;
}

int __wrap_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                           struct timespec *left)
{
    if (!running)
        return __real_clock_nanosleep(clock, flags, time, left);
    await((struct wait){.until = seconds_in(time) + (flags & TIMER_ABSTIME ? 0 : now)});
    return 0;
}

int __wrap_ppoll(struct pollfd *watches, nfds_t count, const struct timespec *patience,
                 const sigset_t *mask)
{
    if (!running)
        return __real_ppoll(watches, count, patience, mask);
    await((struct wait){now + seconds_in(patience), watches, count, NULL, NULL});
    return poll(watches, count, 0);
}

/* libmodbus is a shared library, which --wrap cannot reach. It waits on one descriptor. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved
int select(int end, fd_set *reads, fd_set *writes, fd_set *errors, struct timeval *patience)
{
    struct timespec left = {0};
    if (patience)
        TIMEVAL_TO_TIMESPEC(patience, &left);
    double until = clock_now() + seconds_in(patience ? &left : NULL);
    if (running) {
        await((struct wait){until, &(struct pollfd){end - 1, reads ? POLLIN : POLLOUT, 0}, 1, NULL,
                            NULL});
        left = (struct timespec){0};
    }
    int ready = pselect(end, reads, writes, errors, running || patience ? &left : NULL, NULL);
    if (patience) {
        left = clock_timespec(greater(until - clock_now(), 0));
        TIMESPEC_TO_TIMEVAL(patience, &left);
    }
    return ready;
}

int __wrap_sem_clockwait(sem_t *semaphore, clockid_t clock, const struct timespec *until)
{
    if (!running)
        return __real_sem_clockwait(semaphore, clock, until);
    await((struct wait){.until = seconds_in(until), .semaphore = semaphore});
    if (sem_trywait(semaphore) == 0)
        return 0;
    errno = ETIMEDOUT;
    return -1;
}

int __wrap_sem_wait(sem_t *semaphore)
{
    if (!running)
        return __real_sem_wait(semaphore);
    await((struct wait){.until = INFINITY, .semaphore = semaphore});
    return sem_trywait(semaphore);
}

int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex)
{
    if (!running)
        return __real_pthread_mutex_lock(mutex);
    while (pthread_mutex_trylock(mutex) != 0)
        await((struct wait){.until = now + RETRY});
    return 0;
}

/* A thread that never sleeps must not get real-time priority. */
int __wrap_pthread_setschedparam(pthread_t thread, int policy, const struct sched_param *priority)
{
    return running ? 0 : __real_pthread_setschedparam(thread, policy, priority);
}

int __wrap_pthread_setname_np(pthread_t thread, const char *name)
{
    return running ? 0 : __real_pthread_setname_np(thread, name);
}

int __wrap_mlockall(int flags)
{
    return running ? 0 : __real_mlockall(flags);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl*)
