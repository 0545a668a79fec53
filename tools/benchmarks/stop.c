/*
 * A stop from every few milliseconds of the standard sweep, for each strategy. Each is on another
 * drawn arm, if the rig has them.
 *
 *     bench-stop [RIG [MILLISECONDS]]
 */
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/table.h"
#include "plan/strategy.h"
#include "trial/prepare.h"
#include "trial/simulate.h"

struct stop {
    double at, given, rested; /* s */
    double seen, work;        /* CPU time at the last tick, and of the longest since the stop, s */
};

static void watch(void *context, struct runner *runner, const struct record *record)
{
    struct stop *stop = context;
    if (record->control.moving)
        stop->rested = record->time;
    if (record->time - stop->given < 0.2) {
        const double now = clock_cpu();
        stop->work = greater(stop->work, now - stop->seen);
        stop->seen = now;
    }
    if (record->phase != PHASE_MOTION || record->time < stop->at || !isnan(stop->given))
        return;
    stop->given = record->time;
    stop->seen = clock_cpu();
    runner_command(runner, &(struct command){.kind = COMMAND_STOP});
}

static bool measure(struct table *table, const struct settings *settings, double interval,
                    struct error *error)
{
    struct plan *plan = prepare_plan(settings, NULL, error);
    double longest = 0, wave = 0, waves = 0, work = 0, most_work = 0;
    bool ran = plan != NULL;
    int count = 0;
    for (; ran && count * interval < plan_duration(plan) - 0.001; count++) {
        struct stop stop = {count * interval, .given = NAN};
        struct outcome outcome;
        ran = simulate(
            &(struct simulation){settings, plan, count + 1, .watch = watch, .context = &stop},
            &outcome, error);
        longest = greater(stop.rested - stop.given, longest);
        wave = greater(wave, outcome.figures.peak_wave);
        waves += outcome.figures.peak_wave;
        work += stop.work;
        most_work = greater(most_work, stop.work);
    }
    free(plan);
    if (!ran)
        return false;
    table_cell(table, "%s", settings->profile.strategy);
    table_cell(table, "%d", count);
    table_cell(table, "%.3f", longest);
    table_cell(table, "%.2f", 1e3 * waves / count);
    table_cell(table, "%.2f", 1e3 * wave);
    table_cell(table, "%.0f", 1e6 * work / count);
    table_cell(table, "%.0f", 1e6 * most_work);
    return true;
}

int main(int count, char **arguments)
{
    static struct settings settings;
    struct error error;
    const double interval = greater(count > 2 ? strtod(arguments[2], NULL) : 1, 1) / 1000;
    struct table *table = TABLE("SIMULATED", ">stops", ">longest, s", ">mean wave, mm",
                                ">highest, mm", ">longest tick: mean, us", ">worst, us");
    bool ran = true;
    for (size_t i = 0; ran && strategy_at(i); i++) {
        char set[NAME_SIZE + 16];
        snprintf(set, sizeof set, "strategy=%s", strategy_at(i)->name);
        const struct settings_sources sources = {count > 1 ? arguments[1] : "ideal", "across",
                                                 .set = {set}, .set_count = 1};
        ran = settings_load(&settings, &sources, &error) &&
              measure(table, &settings, interval, &error);
        settings_free(&settings);
    }
    table_print(table, stdout, 0);
    if (!ran)
        fprintf(stderr, "%s\n", error.text);
    return ran ? STATUS_PASS : (int)error.status;
}
