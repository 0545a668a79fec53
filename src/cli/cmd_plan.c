/* spillrig plan: plans and predicts, and moves nothing. */
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "cli/cli.h"
#include "cli/plan_report.h"
#include "cli/progress.h"
#include "log/output.h"
#include "plan/strategy.h"
#include "trial/prepare.h"

#define CSV_RATE 1000.0 /* Hz */

static struct {
    const char *csv;
    bool all;
} given;

static void write_rows(FILE *out, const struct plan *plan, const struct rig *rig)
{
    const struct plan_summary summary = plan_summary(plan);
    const long last = lround(ceil((summary.last_motion - summary.first_motion) * CSV_RATE - 1e-6));
    struct plan_cursor cursor;
    plan_cursor_begin(&cursor, plan);
    fputs("t,q1,q2,q3,q4,q5\n", out);
    for (long row = 0; row <= last && !ferror(out); row++) {
        const double time = (double)row / CSV_RATE, *q = cursor.joints.angle;
        plan_cursor_advance(&cursor, plan, rig, summary.first_motion + time - cursor.time);
        fprintf(out, "%.3f,%.17g,%.17g,%.17g,%.17g,%.17g\n", time, q[0], q[1], q[2], q[3], q[4]);
    }
}

static bool is_standard_output(const char *path)
{
    return path && strcmp(path, "-") == 0;
}

static bool write_csv(const char *path, const struct plan *plan, const struct rig *rig,
                      struct error *error)
{
    FILE *out = output_open(path, error);
    if (!out)
        return false;
    write_rows(out, plan, rig);
    return output_close(out, path, error);
}

/* The caller frees the plan. */
static struct plan *make_report(struct plan_report *report, const struct settings *settings,
                                const struct cli_options *options, struct error *error)
{
    const double began = clock_now();
    struct forecast forecast;
    struct plan *plan =
        prepare_trial(settings, (struct workload){.progress = progress_draw}, &forecast, error);
    progress_end();
    *report = (struct plan_report){.settings = settings,
                                   .strategy = settings->profile.strategy,
                                   .error = error,
                                   .planning_time = clock_now() - began,
                                   .forecast = forecast};
    if (plan && hazards_allow(&forecast.hazards, options->permissions.spill, &settings->rig,
                              "the trial", error))
        report->plan = plan;
    else if (plan)
        error_prefix(error, "Refused: in simulation of this arm, ");
    return plan;
}

static bool plan_one(const struct settings *settings, const struct cli_options *options,
                     const char *csv, struct error *error)
{
    struct plan_report report;
    struct plan *plan = make_report(&report, settings, options, error);
    bool done = report.plan && (!csv || write_csv(csv, plan, &settings->rig, error));
    if (done && options->json)
        cli_print_json(plan_report_json(&report));
    else if (done && !is_standard_output(csv))
        plan_report_print(stdout, &report);
    free(plan);
    return done;
}

/* It fails only if no strategy can plan the profile. */
static bool plan_all(struct settings *settings, const struct cli_options *options,
                     struct error *error)
{
    json_t *rows = json_array();
    bool any = false;
    for (size_t i = 0; strategy_at(i); i++) {
        snprintf(settings->profile.strategy, NAME_SIZE, "%s", strategy_at(i)->name);
        struct plan_report report;
        struct plan *plan = make_report(&report, settings, options, error);
        any = any || report.plan;
        json_array_append_new(rows, plan_report_json(&report));
        if (!options->json)
            plan_report_print_row(stdout, &report, i == 0);
        free(plan);
    }
    if (any && options->json)
        cli_print_json(json_pack("{s:O}", "strategies", rows));
    json_decref(rows);
    return any;
}

static bool run(struct cli_options *options, struct error *error)
{
    if (given.csv && given.all)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--csv writes one plan. Leave out --all, and use --set strategy=NAME.");
    struct settings settings;
    if (!settings_load(&settings, &options->sources, error))
        return false;
    bool planned = given.all ? plan_all(&settings, options, error)
                             : plan_one(&settings, options, given.csv, error);
    settings_free(&settings);
    return planned;
}

const struct cli_command plan_command = {
    "plan",
    "Plan a profile and predict its wave; nothing moves",
    .arguments = "PROFILE",
    .help = "Plans a profile, and tells each step's time, its wave and the limits that bind. It "
            "moves nothing, and refuses what a real arm's rehearsal would. PROFILE is a file, or "
            "the name of an example such as sweep.",
    .common = CLI_JSON | CLI_RIG | CLI_OVERRIDES | CLI_PERMISSIONS,
    .options =
        CLI_OPTIONS({"csv", "FILE", "Write the joint angles at 1 kHz, as t,q1..qN in s and rad",
                     .text = &given.csv},
                    {"all", NULL, "Compare every strategy", .flag = &given.all}),
    .run = run,
};
