/* spillrig sweep: many trials over a grid of settings and seeds. */
#include <stdlib.h>
#include <string.h>

#include "api/plugin.h"
#include "base/parallel.h"
#include "base/text.h"
#include "cli/campaign.h"
#include "cli/progress.h"
#include "daemon/client.h"
#include "log/output.h"
#include "report/report.h"
#include "report/sweep_results.h"
#include "study/sweep/journal.h"

enum { JOBS_MAX = 1024, SEEDS_BY_DEFAULT = 20 };

static struct {
    const char *vary[VARIED_MAX];
    int vary_count;
    long jobs, repeats;
    const char *shard, *csv, *report, *folder, *controller;
    bool logs, daemon, equal_time;
} given = {.shard = "1/1"};

struct job {
    struct cli_options *options;
    struct sweep sweep;
    struct outside_controller *controller;
    json_t *daemon_settings;
    FILE *csv;
    struct junit *junit;
};

static bool open_on_daemon(struct job *job, struct error *error)
{
    if (job->options->sources.rig || given.controller)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--daemon uses the daemon's rig and controller. Give %s to spillrigd instead.",
                    given.controller ? "--controller" : "--rig");
    job->daemon_settings = client_ask(job->options->socket, "settings", error);
    json_t *status =
        job->daemon_settings ? client_ask(job->options->socket, "status", error) : NULL;
    job->sweep.base = json_text(job->daemon_settings, "settings");
    job->sweep.plant = outcome_plant_kind(status);
    json_decref(status);
    return status && sweep_open(&job->sweep, error) && campaign_check(&job->sweep, error);
}

/* Both 1/N to N/N and 0/N to N-1/N cover the sweep, since schedulers count either way. */
static bool take_shard(struct sweep *sweep, struct error *error)
{
    char *slash = NULL, *end = NULL;
    const long shard = strtol(given.shard, &slash, 10);
    sweep->shards = *slash == '/' && slash > given.shard ? strtol(slash + 1, &end, 10) : 0;
    if (!end || *end || sweep->shards < 1 || sweep->shards > SWEEP_TRIALS_MAX)
        return FAIL(error, STATUS_BAD_INPUT, "--shard takes I/N, such as 3/8.");
    if (shard < 0 || shard > sweep->shards)
        return FAIL(error, STATUS_BAD_INPUT, "The I of --shard I/N is from 0 to %ld.",
                    sweep->shards);
    sweep->shard = (shard + sweep->shards - 1) % sweep->shards;
    return true;
}

static bool open_sweep(struct job *job, struct error *error)
{
    struct grid *grid = &job->sweep.grid;
    job->sweep = (struct sweep){
        .grid = {.sources = job->options->sources, .variants = 1, .seed = job->options->seed},
        .plant = PLANT_SIM,
        .equal_time = given.equal_time,
        .logs = given.logs || given.report ? given.folder : NULL};
    if (given.controller && !(job->controller = plugin_open(given.controller, error)))
        return false;
    job->sweep.controller = job->controller;
    if (!take_shard(&job->sweep, error))
        return false;
    for (int i = 0; i < given.vary_count; i++)
        if (!grid_vary(grid, given.vary[i], error))
            return false;
    grid->repeats = given.repeats                      ? given.repeats
                    : given.vary_count && !grid->draws ? 1
                                                       : SEEDS_BY_DEFAULT;
    return given.daemon ? open_on_daemon(job, error) : sweep_open(&job->sweep, error);
}

/* Before any trial runs, so that a bad path costs no time. */
static bool open_outputs(struct job *job, struct error *error)
{
    if (given.csv)
        job->csv = output_open(given.csv, error);
    if (given.csv && !job->csv)
        return false;
    if (job->options->junit)
        job->junit = junit_open(job->options->junit, error);
    return (job->junit || !job->options->junit) && journal_open(&job->sweep, given.folder, error);
}

static bool close_outputs(struct job *job, struct error *error)
{
    if (job->csv)
        sweep_write_csv(&job->sweep, job->csv);
    sweep_write_junit(&job->sweep, job->junit);
    bool written = !job->csv || output_close(job->csv, given.csv, error);
    return junit_close(job->junit, error) && written;
}

static bool run_trials(struct job *job, struct error *error)
{
    if (given.daemon)
        return campaign_run(&job->sweep, job->options, error);
    sweep_simulate(&job->sweep, given.jobs ? (int)given.jobs : parallel_cores(), progress_draw);
    progress_end();
    return journal_flush(&job->sweep) || job->sweep.shards == 1 ||
           FAIL(error, STATUS_RIG_FAULT,
                "the shard's results could not be kept in %s. Make room there, and run it again.",
                given.folder);
}

/* A sweep of which no trial could even be planned is bad input, not a finding. */
static bool print_summary(const struct job *job, struct error *error)
{
    const struct census all = sweep_census(&job->sweep);
    if (all.worst && all.endings[ENDING_REFUSED] == all.trials)
        return FAIL(error, STATUS_BAD_INPUT, "%s", all.worst->reason);
    job->options->status = all.endings[ENDING_PASS] == all.trials ? STATUS_PASS : STATUS_FAIL;
    if (job->options->json)
        cli_print_json(sweep_json(&job->sweep));
    else
        sweep_print(job->csv == stdout ? stderr : stdout, &job->sweep);
    return true;
}

/* What did run is written and printed even if the sweep ended early, and then that is the error. */
static bool conduct(struct job *job, struct error *error)
{
    const bool opened = open_outputs(job, error), ran = opened && run_trials(job, error);
    sweep_heed_notes(&job->sweep);
    struct error ignored, *later = ran ? error : &ignored;
    const bool written = close_outputs(job, later) &&
                         (!given.report || report_write_study(&job->sweep.study, job->sweep.profile,
                                                              REPORT_POINTS, given.report, later));
    const bool printed = opened && print_summary(job, later);
    if (ran && written && job->sweep.shards == 1)
        journal_remove(&job->sweep, given.folder);
    return ran && written && printed;
}

static bool run(struct cli_options *options, struct error *error)
{
    struct job job = {.options = options};
    given.folder = given.folder ? given.folder : options->trials;
    bool done = open_sweep(&job, error) && conduct(&job, error);
    sweep_close(&job.sweep);
    plugin_close(job.controller);
    json_decref(job.daemon_settings);
    return done;
}

const struct cli_command sweep_command = {
    "sweep",
    "Run many trials over seeds and settings",
    .arguments = "PROFILE",
    .help = "Runs many trials over seeds and settings, and tells the pass rate and the worst case. "
            "After an interruption, the same command resumes.",
    .common =
        CLI_JSON | CLI_RIG | CLI_OVERRIDES | CLI_SEED | CLI_JUNIT | CLI_SOCKET | CLI_PERMISSIONS,
    .options = CLI_OPTIONS(
        {"vary", "KEY=A,B,..", "Try each value; or draw from a range, as in cup.fill=40mm..70mm",
         .text = given.vary, .count = &given.vary_count, .most = VARIED_MAX},
        {"trials", "N", "Seeds for each variant (default 1 for a grid, else 20)",
         .integer = &given.repeats, .least = 1, .most = SWEEP_TRIALS_MAX},
        {"equal-time", NULL, "Give each step of every variant the time that the slowest needs",
         .flag = &given.equal_time},
        {"jobs", "N", "Threads (default: every core)", .integer = &given.jobs, .least = 1,
         .most = JOBS_MAX},
        {"shard", "I/N", "Run one of N parts. The same command without it merges them",
         .text = &given.shard},
        {"csv", "F", "Write a row for each trial", .text = &given.csv},
        {"logs", NULL, "Keep a log of each simulated trial", .flag = &given.logs},
        {"report", "F.html", "Keep logs, and write a page of every trial", .text = &given.report},
        {"dir", "DIR", "Folder for progress and logs (or $SPILLRIG_TRIALS; default ./trials)",
         .text = &given.folder},
        {"controller", "F.so", "Your own controller gives the joints' goals",
         .text = &given.controller},
        {"daemon", NULL, "Run on the daemon's rig, in place of the simulation",
         .flag = &given.daemon}),
    .run = run,
};
