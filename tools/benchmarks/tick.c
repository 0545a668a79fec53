/* The time of one whole control tick, on a recorded trial's readings, and what it allocates. */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "trial/prepare.h"
#include "trial/simulate.h"

enum { TICKS_MAX = 4000, ROUNDS = 200 };

static long allocations;

/* These stand in for the C library's own, in every library of this program. */
#ifndef __SANITIZE_ADDRESS__
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-*)
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);

void *malloc(size_t size)
{
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    allocations++;
    return __libc_calloc(count, size);
}

void *realloc(void *memory, size_t size)
{
    allocations++;
    return __libc_realloc(memory, size);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-*)
#endif

/* The ticks in which the arm moves, which cost the most, and the state before them. */
struct recording {
    struct control start;
    struct sensors sensors[TICKS_MAX];
    double now[TICKS_MAX];
    struct goals last;
    int count;
    bool started;
};

static void record_tick(void *context, struct runner *runner, const struct record *record)
{
    struct recording *recording = context;
    if (record->phase != PHASE_MOTION || recording->count == TICKS_MAX)
        return;
    if (!recording->started) {
        recording->start = runner->control;
        recording->started = true;
        return;
    }
    recording->sensors[recording->count] = record->sensors;
    recording->now[recording->count++] = record->now;
    recording->last = record->goals;
}

/* Gives the best round's time for a tick, s; or NaN if the goals are not the trial's. */
static double time_ticks(const struct recording *recording)
{
    static struct control control;
    double best = INFINITY;
    struct goals goals = {0};
    for (int round = 0; round < ROUNDS; round++) {
        control = recording->start;
        double began = clock_cpu();
        for (int i = 0; i < recording->count; i++)
            goals = control_tick(&control, &recording->sensors[i], recording->now[i]);
        best = lesser(best, (clock_cpu() - began) / recording->count);
    }
    return goals.joints.angle[0] == recording->last.joints.angle[0] ? best : NAN;
}

static bool measure(const char *rig, const char *set, struct error *error)
{
    struct settings settings;
    struct settings_sources sources = {
        .rig = rig, .profile = "across", .set = {"limits.spill_risk=none", set}, .set_count = 2};
    if (!settings_load(&settings, &sources, error))
        return false;
    struct recording *recording = allocated(calloc(1, sizeof *recording));
    struct plan *plan = prepare_plan(&settings, NULL, error);
    struct simulation simulation = {
        .settings = &settings, .plan = plan, .seed = 1, .watch = record_tick, .context = recording};
    bool done = plan && simulate(&simulation, &(struct outcome){0}, error);
    if (done) {
        long before = allocations;
        double time = time_ticks(recording);
        long made = allocations - before;
        printf("%-8s %-20s %8.2f %12ld\n", rig, set, time * 1e6, made);
        done =
            (made == 0 && before > 0 && !isnan(time)) ||
            FAIL(error, STATUS_FAIL, "The tick allocated, or gave other goals than the trial's.");
    }
    free(plan);
    free(recording);
    settings_free(&settings);
    return done;
}

int main(void)
{
    static const char *const cases[][2] = {{"so101", "strategy=pendulum"},
                                           {"so101", "strategy=optimal"},
                                           {"so101", "imu.fitted=false"},
                                           {"so101", "rate=1000"},
                                           {"ideal", "strategy=pendulum"}};
    printf("One control tick while the arm moves: estimate, guards, reference and goals\n"
           "rig      setting                CPU us  allocations\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error;
        if (!measure(cases[i][0], cases[i][1], &error)) {
            fprintf(stderr, "%s\n", error.text);
            return (int)error.status;
        }
    }
    return 0;
}
