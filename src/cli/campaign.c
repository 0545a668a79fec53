#include "cli/campaign.h"

#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/ask.h"
#include "daemon/client.h"
#include "study/sweep/journal.h"

#define COOL_MARGIN 12.0      /* below the guard's temperature, before a trial begins, deg C */
#define COOLING_PATIENCE 90.0 /* for it to lose one more degree, s */
#define COOLING_LOOK 2.0      /* s */
#define QUIET_PERIOD 10       /* between lines of progress that go to a file, s */

static void print_progress(long done, long due, double elapsed, const char *end)
{
    fprintf(stderr, "%ld of %ld trials", done, due);
    long left = done > 0 ? lround(elapsed * (double)(due - done) / (double)done) : 0;
    if (done > 0)
        fprintf(stderr, ", about %ld:%02ld left", left / 60, left % 60);
    fputs(end, stderr);
}

void campaign_progress(long done, long due, double elapsed)
{
    if (isatty(STDERR_FILENO))
        print_progress(done, due, elapsed, "\033[K\r");
    else if (elapsed > 1 && fmod(elapsed - 1, QUIET_PERIOD) < SWEEP_PROGRESS_PERIOD)
        print_progress(done, due, elapsed, "\n");
}

void campaign_progress_end(void)
{
    if (isatty(STDERR_FILENO))
        fputs("\033[K", stderr);
}

/* Gives -INFINITY if there is no reason to wait, and NaN if the daemon does not answer. */
static double hottest_servo(const char *socket, struct error *error)
{
    json_t *status = client_ask(socket, "status", error);
    const json_t *joints = *json_text(status, "fault") ? NULL : json_object_get(status, "joints");
    double hottest = status ? -INFINITY : NAN;
    for (size_t j = 0; j < json_array_size(joints); j++)
        hottest = greater(json_number_in(json_array_get(joints, j), "temperature_c"), hottest);
    json_decref(status);
    return hottest;
}

/* A servo that holds a load may never get there, so the wait also ends when it stops cooling. */
static bool wait_until_cool(const char *socket, double limit, struct error *error)
{
    double heat = hottest_servo(socket, error), mark = heat, marked = clock_now();
    if (heat > limit)
        fprintf(stderr, "Waiting for a servo at %.0f C to cool to %.0f C.\n", heat, limit);
    while (heat > limit && clock_now() - marked < COOLING_PATIENCE) {
        clock_sleep_until(clock_now() + COOLING_LOOK);
        heat = hottest_servo(socket, error);
        if (heat <= mark - 1) {
            mark = heat;
            marked = clock_now();
        }
    }
    return !isnan(heat);
}

static json_t *run_one(const struct sweep *sweep, long trial, long stops,
                       const struct cli_options *options, struct error *error)
{
    struct settings settings;
    if (!sweep_settings(sweep, trial, &settings, error))
        return NULL;
    struct client_trial request = {&settings, options->permissions, grid_seed(&sweep->grid, trial),
                                   settings.profile.limits.residual, stops};
    bool cool =
        wait_until_cool(options->socket, settings.control.guards.temperature - COOL_MARGIN, error);
    json_t *outcome = cool ? client_run(options->socket, &request, error) : NULL;
    settings_free(&settings);
    return outcome;
}

/* An aborted trial is left out of the journal, so that a resumed campaign runs it again. */
static bool may_go_on(struct sweep *sweep, long trial, const json_t *outcome, bool more,
                      struct error *error)
{
    if (client_verdict(outcome) == STATUS_RIG_FAULT)
        sweep_take(sweep, trial, outcome);
    else
        journal_add(sweep, trial, outcome);
    journal_flush(sweep);
    if (client_verdict(outcome) == STATUS_RIG_FAULT || (more && *json_text(outcome, "fault")))
        return FAIL(error, STATUS_RIG_FAULT, "trial %ld ended the campaign. %s", trial + 1,
                    *json_text(outcome, "reason") ? json_text(outcome, "reason")
                                                  : "Its fault is latched.");
    if (more && json_is_true(json_object_get(outcome, "spilled")) &&
        !ask_yes("The cup spilled. Dry the rig and refill the cup. Go on?"))
        return FAIL(error, STATUS_RIG_FAULT, "the campaign is paused for a refill after trial %ld.",
                    trial + 1);
    return true;
}

bool campaign_run(struct sweep *sweep, const struct cli_options *options, struct error *error)
{
    long due = 0, done = 0, stops = client_stops(options->socket, error);
    if (!stops)
        return false;
    for (long trial = 0; trial < grid_trials(&sweep->grid); trial++)
        due += sweep_is_due(sweep, trial);
    double began = clock_now();
    for (long trial = 0; trial < grid_trials(&sweep->grid); trial++) {
        if (!sweep_is_due(sweep, trial))
            continue;
        print_progress(done++, due, clock_now() - began, "\n");
        json_t *outcome = run_one(sweep, trial, stops, options, error);
        if (!outcome && error->status == STATUS_BAD_INPUT) {
            journal_add_refusal(sweep, trial, error);
            continue;
        }
        bool goes_on = outcome && may_go_on(sweep, trial, outcome, done < due, error);
        json_decref(outcome);
        if (!goes_on)
            return FAIL(error, error->status, "%s The same command resumes the campaign.",
                        error->text);
    }
    return true;
}
