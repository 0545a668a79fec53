/* spillrig sweep: many trials over a grid of settings and seeds. */
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "base/text.h"
#include "cli/campaign.h"
#include "daemon/client.h"
#include "log/output.h"
#include "report/report.h"
#include "study/compare/catalogue.h"
#include "study/sweep/journal.h"
#include "study/sweep/summary.h"

enum {
    KEY_VARY = 256,
    KEY_TRIALS,
    KEY_JOBS,
    KEY_SHARD,
    KEY_CSV,
    KEY_REPORT,
    KEY_DIR,
    KEY_LOGS,
    KEY_DAEMON
};
enum { JOBS_MAX = 1024, SEEDS_BY_DEFAULT = 20 };

struct sweep_options {
    const char *vary[VARIED_MAX];
    int vary_count, jobs;
    long repeats, shard, shards;
    const char *csv, *report, *folder;
    bool logs, daemon;
};

/* Both 1/N to N/N and 0/N to N-1/N cover the sweep, since schedulers count either way. */
static void take_shard(struct sweep_options *own, char *value, struct argp_state *state)
{
    char *slash = strchr(value, '/');
    own->shards =
        cli_integer(state, "the N of --shard I/N", slash ? slash + 1 : "", 1, SWEEP_TRIALS_MAX);
    if (slash)
        *slash = 0;
    own->shard =
        (cli_integer(state, "the I of --shard I/N", value, 0, own->shards) + own->shards - 1) %
        own->shards;
}

static void take(void *context, int key, char *value, struct argp_state *state)
{
    struct sweep_options *own = context;
    if (key == KEY_VARY && own->vary_count == VARIED_MAX)
        argp_error(state, "--vary at most %d keys", VARIED_MAX);
    else if (key == KEY_VARY)
        own->vary[own->vary_count++] = value;
    else if (key == KEY_TRIALS)
        own->repeats = cli_integer(state, "--trials", value, 1, SWEEP_TRIALS_MAX);
    else if (key == KEY_JOBS)
        own->jobs = (int)cli_integer(state, "--jobs", value, 1, JOBS_MAX);
    else if (key == KEY_SHARD)
        take_shard(own, value, state);
    else if (key == KEY_LOGS || key == KEY_DAEMON)
        *(key == KEY_LOGS ? &own->logs : &own->daemon) = true;
    else
        *(key == KEY_CSV ? &own->csv : key == KEY_REPORT ? &own->report : &own->folder) = value;
}

static const struct argp_option own_options[] = {
    {"vary", KEY_VARY, "KEY=A,B,..", 0,
     "Try each value; or draw from a range, as in cup.fill=40mm..70mm", 0},
    {"trials", KEY_TRIALS, "N", 0, "Seeds for each variant (default 1 for a grid, else 20)", 0},
    {"jobs", KEY_JOBS, "N", 0, "Threads (default: every core)", 0},
    {"shard", KEY_SHARD, "I/N", 0, "Run one of N parts. The same command without it merges them",
     0},
    {"csv", KEY_CSV, "F", 0, "Write a row for each trial", 0},
    {"logs", KEY_LOGS, NULL, 0, "Keep a log of each simulated trial", 0},
    {"report", KEY_REPORT, "F.html", 0, "Keep logs, and chart each variant's first trial", 0},
    {"dir", KEY_DIR, "DIR", 0,
     "Folder for progress and logs (or $SPILLRIG_TRIALS; default ./trials)", 0},
    {"daemon", KEY_DAEMON, NULL, 0, "Run on the daemon's rig, in place of the simulation", 0},
    {0},
};

static const struct cli_syntax syntax = {
    .arguments = "PROFILE",
    .help = "Runs many trials over seeds and settings, and tells the pass rate and the worst case. "
            "After an interruption, the same command resumes.",
    .least = 1,
    .most = 1,
    .common =
        CLI_JSON | CLI_RIG | CLI_OVERRIDES | CLI_SEED | CLI_JUNIT | CLI_SOCKET | CLI_PERMISSIONS,
    .options = own_options,
    .take = take,
};

struct job {
    struct cli_options options;
    struct sweep_options own;
    struct sweep sweep;
    json_t *daemon_settings;
    FILE *csv;
    struct junit *junit;
};

static bool open_on_daemon(struct job *job, struct error *error)
{
    if (job->options.sources.rig)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--daemon uses the daemon's rig. Give --rig to spillrigd instead.");
    job->daemon_settings = client_ask(job->options.socket, "settings", error);
    json_t *status = job->daemon_settings ? client_ask(job->options.socket, "status", error) : NULL;
    job->sweep.base = json_text(job->daemon_settings, "settings");
    bool opened = status && sweep_open(&job->sweep, json_text(status, "plant"), error);
    json_decref(status);
    return opened;
}

static bool open_sweep(struct job *job, struct error *error)
{
    const struct sweep_options *own = &job->own;
    struct grid *grid = &job->sweep.grid;
    job->sweep = (struct sweep){
        .grid = {.sources = job->options.sources, .variants = 1, .seed = job->options.seed},
        .shard = own->shard,
        .shards = own->shards,
        .logs = own->logs || own->report ? own->folder : NULL};
    for (int i = 0; i < own->vary_count; i++)
        if (!grid_vary(grid, own->vary[i], error))
            return false;
    grid->repeats = own->repeats                      ? own->repeats
                    : own->vary_count && !grid->draws ? 1
                                                      : SEEDS_BY_DEFAULT;
    if (own->report && grid->variants > REPORTED_MAX)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "--report charts at most %d variants, and there are %ld. Use --csv, or vary less.",
            REPORTED_MAX, grid->variants);
    return own->daemon ? open_on_daemon(job, error)
                       : sweep_open(&job->sweep, plant_kind_name(PLANT_SIM), error);
}

/* Before any trial runs, so that a bad path costs no time. */
static bool open_outputs(struct job *job, struct error *error)
{
    if (job->own.csv)
        job->csv = output_open(job->own.csv, error);
    if (job->own.csv && !job->csv)
        return false;
    if (job->options.junit)
        job->junit = junit_open(job->options.junit, error);
    return (job->junit || !job->options.junit) && journal_open(&job->sweep, job->own.folder, error);
}

static bool write_report(const struct job *job, struct error *error)
{
    json_t *trials = json_array();
    bool sound = true;
    for (long trial = 0; sound && trial < job->sweep.grid.variants; trial++)
        if (job->sweep.results[trial].log)
            sound = json_array_append_new(trials,
                                          trial_summary(job->sweep.results[trial].log, error)) == 0;
    sound = sound && (json_array_size(trials) == 0 ||
                      report_write(trials, REPORT_POINTS, job->own.report, error));
    json_decref(trials);
    return sound;
}

static bool close_outputs(struct job *job, struct error *error)
{
    if (job->csv)
        sweep_write_csv(&job->sweep, job->csv);
    sweep_write_junit(&job->sweep, job->junit);
    bool written = !job->csv || output_close(job->csv, job->own.csv, error);
    return junit_close(job->junit, error) && written;
}

static bool run_trials(struct job *job, struct error *error)
{
    if (job->own.daemon)
        return campaign_run(&job->sweep, &job->options, error);
    sweep_simulate(&job->sweep, job->own.jobs ? job->own.jobs : parallel_cores(),
                   campaign_progress);
    campaign_progress_end();
    return journal_flush(&job->sweep) || job->sweep.shards == 1 ||
           FAIL(error, STATUS_RIG_FAULT,
                "the shard's results could not be kept in %s. Make room there, and run it again.",
                job->own.folder);
}

/* A sweep of which no trial could even be planned is bad input, not a finding. */
static int print_summary(const struct job *job)
{
    json_t *summary = sweep_summary(&job->sweep, job->own.daemon ? "run" : "sim");
    const json_t *worst = json_object_get(summary, "worst");
    bool all_refused =
        worst && json_is_null(json_object_get(json_object_get(summary, "mean"), "logged_s"));
    int status = json_equal(json_object_get(summary, "passed"), json_object_get(summary, "trials"))
                     ? STATUS_PASS
                     : STATUS_FAIL;
    if (all_refused) {
        struct error error;
        error_set(&error, STATUS_BAD_INPUT, "%s", json_text(worst, "reason"));
        status = cli_fail(&job->options, &error);
    } else if (job->options.json) {
        cli_print_json(json_incref(summary));
    } else {
        sweep_print(job->csv == stdout ? stderr : stdout, summary);
    }
    json_decref(summary);
    return status;
}

static int conduct(struct job *job)
{
    struct error error, unwritten;
    if (!open_sweep(job, &error))
        return cli_fail(&job->options, &error);
    bool opened = open_outputs(job, &error);
    bool ran = opened && run_trials(job, &error);
    bool written =
        close_outputs(job, &unwritten) && (!job->own.report || write_report(job, &unwritten));
    if (!opened)
        return cli_fail(&job->options, &error);
    int status = print_summary(job);
    const struct error *problem = !ran ? &error : !written ? &unwritten : NULL;
    if (problem)
        fprintf(stderr, "%s\n", problem->text);
    else if (job->sweep.shards == 1)
        journal_remove(&job->sweep, job->own.folder);
    return problem ? (int)problem->status : status;
}

static int run(int argc, char **argv)
{
    struct job job = {.own.shards = 1};
    job.options = cli_parse(&syntax, argc, argv, &job.own);
    job.options.sources.profile = job.options.arguments[0];
    if (!job.own.folder)
        job.own.folder = job.options.trials;
    int status = conduct(&job);
    sweep_close(&job.sweep);
    json_decref(job.daemon_settings);
    return status;
}

const struct cli_command sweep_command = {"sweep", "Run many trials over seeds and settings", run};
