/* A stop from every millisecond of the standard sweep on the ideal arm, for each strategy. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "plan/strategy.h"
#include "trial/prepare.h"
#include "trial/simulate.h"

struct stop {
    double at, given, rested; /* s */
    double work;              /* CPU time of the command, s */
};

static double cpu_time(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void watch(void *context, struct runner *runner, const struct record *record)
{
    struct stop *stop = context;
    if (record->control.moving)
        stop->rested = record->time;
    if (record->phase != PHASE_MOTION || record->time < stop->at || !isnan(stop->given))
        return;
    stop->given = record->time;
    stop->work = -cpu_time();
    runner_command(runner, &(struct command){.kind = COMMAND_STOP});
    stop->work += cpu_time();
}

static bool measure(const char *strategy, struct error *error)
{
    char set[NAME_SIZE + 16];
    snprintf(set, sizeof set, "strategy=%s", strategy);
    struct settings settings;
    if (!settings_load(&settings,
                       &(struct settings_sources){"ideal", "across", .set = {set}, .set_count = 1},
                       error))
        return false;
    struct plan *plan = prepare_plan(&settings, NULL, error);
    struct control_setup setup;
    control_setup_init(&setup, &settings.rig, &settings.profile.payload, &settings.control);
    double longest = 0, wave = 0, work = 0, most_work = 0;
    bool ran = plan != NULL;
    int count = 0;
    for (; ran && count < 1000 * plan_duration(plan) - 1; count++) {
        struct stop stop = {count / 1000.0, .given = NAN};
        struct outcome outcome;
        ran = simulate(&(struct simulation){&settings, plan, .setup = &setup, .watch = watch,
                                            .context = &stop},
                       &outcome, error);
        longest = greater(stop.rested - stop.given, longest);
        wave = greater(wave, outcome.figures.peak_wave);
        work += stop.work;
        most_work = greater(most_work, stop.work);
    }
    if (ran)
        printf("%-10s %6d %10.3f %8.2f %13.0f %12.0f\n", strategy, count, longest, 1000 * wave,
               1e6 * work / count, 1e6 * most_work);
    free(plan);
    settings_free(&settings);
    return ran;
}

int main(void)
{
    struct error error;
    printf("SIMULATED   stops  longest s  wave mm  mean work us  most work us\n");
    for (size_t i = 0; strategy_at(i); i++)
        if (!measure(strategy_at(i)->name, &error)) {
            fprintf(stderr, "%s\n", error.text);
            return (int)error.status;
        }
    return STATUS_PASS;
}
