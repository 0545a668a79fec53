#include "api/plugin.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <zlib.h>

#include "api/handles.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/text.h"

#define BUDGET 0.5    /* share of the period for a tick: the goals need the rest to arrive */
#define LAST_WAIT 1.0 /* for a tick that overran to return, before its thread is abandoned, s */

enum { FILE_MOST = 1 << 30 /* bytes */ };

struct plugin {
    struct outside_controller controller;
    void *(*init)(const spillrig_rig *rig);
    void (*tick)(void *state, const spillrig_tick *tick, double *goals);
    void (*close)(void *state);
};

/* One trial's use of it. */
struct run {
    struct plugin plugin;
    spillrig_rig rig;
    void *state;
    spillrig_tick tick;
    double goals[MAX_JOINTS];

    /* In real time it ticks on a thread of its own, so that one which hangs still gets a brake. */
    bool threaded, overdue;
    pthread_t thread;
    sem_t asked, answered;
    atomic_bool ending;
};

static void *serve_ticks(void *context)
{
    struct run *run = context;
    for (;;) {
        while (sem_wait(&run->asked) != 0)
            continue;
        if (atomic_load(&run->ending))
            return NULL;
        run->plugin.tick(run->state, &run->tick, run->goals);
        sem_post(&run->answered);
    }
}

static bool await_answer(struct run *run, double longest)
{
    const struct timespec deadline = clock_timespec(clock_now() + longest);
    while (sem_clockwait(&run->answered, CLOCK_MONOTONIC, &deadline) != 0)
        if (errno != EINTR)
            return false;
    return true;
}

static bool tick_on_thread(struct run *run, double budget)
{
    sem_post(&run->asked);
    run->overdue = !await_answer(run, budget);
    return !run->overdue;
}

static long thread_sleeps(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

/* Time lost to other programs is not held against it, so that load changes no simulated trial. */
static bool tick_here(struct run *run, double budget)
{
    const long sleeps = thread_sleeps();
    const double used = clock_cpu(), began = clock_now();
    run->plugin.tick(run->state, &run->tick, run->goals);
    return clock_now() - began <= budget ||
           (clock_cpu() - used <= budget && thread_sleeps() == sleeps);
}

static bool tick(void *context, const struct record *record, double goals[MAX_JOINTS])
{
    struct run *run = context;
    if (run->overdue)
        return false;
    public_tick(&run->tick, record, goals);
    for (int j = 0; j < MAX_JOINTS; j++)
        run->goals[j] = NAN; /* one that it forgets is a fault */
    if (!(run->threaded ? tick_on_thread : tick_here)(run, BUDGET * run->rig.period))
        return false;
    memcpy(goals, run->goals, sizeof run->goals);
    return true;
}

static void end(void *context)
{
    struct run *run = context;
    if (run->threaded) {
        const bool idle = !run->overdue || await_answer(run, LAST_WAIT);
        if (!idle)
            pthread_setschedparam(run->thread, SCHED_IDLE, &(struct sched_param){0});
        atomic_store(&run->ending, true);
        sem_post(&run->asked);
        if (!idle) {
            pthread_detach(run->thread); /* it may still use `run`, which is therefore kept */
            return;
        }
        pthread_join(run->thread, NULL);
    }
    run->plugin.close(run->state);
    free(run);
}

static void *begin(const struct outside_controller *controller, const struct rig *rig,
                   bool real_time, struct error *error)
{
    struct run *run = allocated(calloc(1, sizeof *run));
    run->plugin = *(const struct plugin *)controller;
    run->rig = public_rig(rig);
    run->state = run->plugin.init(&run->rig);
    if (!run->state) {
        free(run);
        error_set(error, STATUS_BAD_INPUT,
                  "%s refused the rig %s: spillrig_controller_init gave NULL. Have it give its "
                  "state, or any other pointer.",
                  controller->label.name, rig->name);
        return NULL;
    }
    sem_init(&run->asked, 0, 0);
    sem_init(&run->answered, 0, 0);
    const int failure = real_time ? pthread_create(&run->thread, NULL, serve_ticks, run) : 0;
    run->threaded = real_time && !failure;
    if (run->threaded) /* if it is allowed: above ordinary programs, below the tick and the buses */
        pthread_setschedparam(run->thread, SCHED_FIFO, &(struct sched_param){.sched_priority = 1});
    if (!failure)
        return run;
    end(run);
    error_set(error, STATUS_RIG_FAULT, "%s got no thread: %s. Close other programs.",
              controller->label.name, strerror(failure));
    return NULL;
}

/* ISO C has no cast from dlsym's pointer to a function's, so it is copied into `function`. */
static bool find(void *library, const char *name, void *function, const char *path,
                 struct error *error)
{
    void *found = dlsym(library, name);
    memcpy(function, &found, sizeof found);
    return found ||
           FAIL(error, STATUS_BAD_INPUT,
                "%s has no function %s. Define all three that spillrig.h declares.", path, name);
}

static bool load(struct plugin *plugin, const char *path, struct error *error)
{
    AUTO_FREE char *absolute =
        file_absolute(path); /* or a bare name is sought among the system's */
    void *library = dlopen(absolute, RTLD_NOW);
    if (!library)
        return FAIL(error, STATUS_BAD_INPUT,
                    "cannot load the controller %s. Build it with \"cc -shared -fPIC\".",
                    dlerror());
    return find(library, "spillrig_controller_init", &plugin->init, path, error) &&
           find(library, "spillrig_controller_tick", &plugin->tick, path, error) &&
           find(library, "spillrig_controller_close", &plugin->close, path, error);
}

struct outside_controller *plugin_open(const char *path, struct error *error)
{
    struct plugin plugin = {.controller = {.begin = begin, .tick = tick, .end = end}};
    size_t size = 0;
    AUTO_FREE char *bytes = file_read(path, FILE_MOST, &size, error);
    if (!bytes)
        return NULL;
    struct controller_label *label = &plugin.controller.label;
    snprintf(label->name, sizeof label->name, "%s", basename(path));
    snprintf(label->checksum, sizeof label->checksum, "crc32:%08lx",
             crc32_z(0, (const Bytef *)bytes, size));
    if (!load(&plugin, path, error))
        return NULL;
    return memcpy(allocated(malloc(sizeof plugin)), &plugin, sizeof plugin);
}

void plugin_close(struct outside_controller *controller)
{
    free(controller);
}
