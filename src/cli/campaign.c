#include "cli/campaign.h"

#include <unistd.h>

#include "base/clock.h"

#define COOL_MARGIN 12.0      /* below the guard's temperature, before a trial begins, deg C */
#define COOLING_PATIENCE 90.0 /* for it to lose one more degree, s */
#define COOLING_LOOK 2.0      /* s */

static void print_progress(long done, long due, double elapsed)
{
    const long left = done > 0 ? lround(elapsed * (double)(due - done) / (double)done) : 0;
    fprintf(stderr, "%ld of %ld trials", done, due);
    if (done > 0)
        fprintf(stderr, ", about %ld:%02ld left", left / 60, left % 60);
    fputc('\n', stderr);
}

/* The settings that tell what is in the jaws and on the table, which only a hand can change. */
static char *handled_settings(const struct sweep *sweep, long trial)
{
    static const char *const keys[] = {"cup", "cups", "grasp", "obstacles", NULL};
    struct settings settings;
    if (sweep->plant == PLANT_SIM || !sweep_settings(sweep, trial, &settings, &(struct error){0}))
        return NULL;
    char *text = settings_excerpt(&settings, keys);
    settings_free(&settings);
    return text;
}

/* Even one listed value is a change, from what the profile says. */
static bool needs_a_hand(const struct sweep *sweep)
{
    struct sweep unvaried = *sweep;
    unvaried.grid.varied_count = 0;
    AUTO_FREE char *usual = handled_settings(&unvaried, 0);
    for (long variant = 0; variant < sweep->grid.variants; variant++) {
        AUTO_FREE char *own = handled_settings(sweep, variant);
        if (own && (!usual || strcmp(own, usual) != 0))
            return true;
    }
    return false;
}

void campaign_check(const struct sweep *sweep)
{
    REQUIRE(isatty(STDIN_FILENO) || !needs_a_hand(sweep),
            "This sweep changes what the arm carries or passes, and someone must do that by hand "
            "between trials. Run it from a terminal, where it asks for each change.");
}

static bool ask_for_change(const struct sweep *sweep, long trial, struct error *error)
{
    static char *present; /* what was last confirmed */
    AUTO_FREE char *wanted = handled_settings(sweep, trial);
    if (!wanted || (present && strcmp(wanted, present) == 0))
        return true;
    free(present);
    present = allocated(strdup(wanted));
    AUTO_FREE char *name = grid_name(&sweep->grid, trial, true);
    fputs("Make the rig match ", stderr);
    text_print(stderr, name);
    return ask_yes(". Is it so?") ||
           FAIL(error, STATUS_RIG_FAULT, "The campaign is paused before trial %ld.", trial + 1);
}

/* Gives -INFINITY if there is no reason to wait, and NaN if the daemon does not answer. */
static double hottest_servo(struct error *error)
{
    json_auto_t *status = client_ask(cli.socket, "status", error);
    double hottest = status ? -INFINITY : NAN;
    for (size_t j = 0; !*json_text(status, "fault") && json_item_in(status, "joints", j); j++)
        hottest =
            greater(json_number_in(json_item_in(status, "joints", j), "temperature_c"), hottest);
    return hottest;
}

/* A servo that holds a load may never get there, so the wait also ends when it stops cooling. */
static bool wait_until_cool(double limit, struct error *error)
{
    double heat = hottest_servo(error), mark = heat, marked = clock_now();
    if (heat > limit)
        fprintf(stderr, "Waiting for a servo at %.0f C to cool to %.0f C.\n", heat, limit);
    while (heat > limit && clock_now() - marked < COOLING_PATIENCE) {
        clock_sleep_until(clock_now() + COOLING_LOOK);
        heat = hottest_servo(error);
        if (heat <= mark - 1) {
            mark = heat;
            marked = clock_now();
        }
    }
    return !isnan(heat);
}

static json_t *run_one(const struct sweep *sweep, long trial, long stops, struct error *error)
{
    struct settings settings;
    if (!sweep_settings(sweep, trial, &settings, error))
        return NULL;
    struct client_trial request = {&settings, cli.permissions, grid_seed(&sweep->grid, trial),
                                   settings.profile.limits.residual, stops};
    const bool cool = wait_until_cool(settings.control.guards.temperature - COOL_MARGIN, error);
    json_t *outcome = cool ? client_run(cli.socket, &request, error) : NULL;
    settings_free(&settings);
    return outcome;
}

/* An aborted trial is left out of the journal, so that a resumed campaign runs it again. */
static bool may_go_on(struct sweep *sweep, long trial, json_t *outcome, bool more,
                      struct error *error)
{
    if (client_verdict(outcome) == STATUS_RIG_FAULT)
        study_take(&sweep->study, sweep_result(sweep, trial), outcome);
    else
        journal_add(sweep, trial, json_incref(outcome), NULL);
    journal_flush(sweep);
    if (client_verdict(outcome) == STATUS_RIG_FAULT || (more && *json_text(outcome, "fault")))
        return FAIL(error, STATUS_RIG_FAULT, "trial %ld ended the campaign. %s", trial + 1,
                    *json_text(outcome, "reason") ? json_text(outcome, "reason")
                                                  : "Its fault is latched.");
    if (more && json_flag(outcome, "spilled") &&
        !ask_yes("The cup spilled. Dry the rig and refill the cup. Go on?"))
        return FAIL(error, STATUS_RIG_FAULT, "the campaign is paused for a refill after trial %ld.",
                    trial + 1);
    return true;
}

bool campaign_run(struct sweep *sweep, struct error *error)
{
    long due = 0, done = 0, stops = daemon_stops();
    for (long trial = 0; trial < grid_trials(&sweep->grid); trial++)
        due += sweep_is_due(sweep, trial);
    const bool by_hand = needs_a_hand(sweep);
    const double began = clock_now();
    for (long trial = 0; trial < grid_trials(&sweep->grid); trial++) {
        if (!sweep_is_due(sweep, trial))
            continue;
        print_progress(done++, due, clock_now() - began);
        const bool ready = !by_hand || ask_for_change(sweep, trial, error);
        json_auto_t *outcome = ready ? run_one(sweep, trial, stops, error) : NULL;
        if (!outcome && error->status == STATUS_BAD_INPUT) {
            fprintf(stderr, "Trial %ld does not run. %s\n", trial + 1, error->text);
            journal_add(sweep, trial, NULL, error);
        } else if (!outcome || !may_go_on(sweep, trial, outcome, done < due, error)) {
            return FAIL(error, error->status, "%s The same command resumes the campaign.",
                        error->text);
        }
    }
    return true;
}
