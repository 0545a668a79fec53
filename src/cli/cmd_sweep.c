/* spillrig sweep: many trials over a grid of settings and seeds. */
#include "base/parallel.h"
#include "cli/campaign.h"
#include "report/report.h"
#include "report/study.h"

enum { JOBS_MAX = 1024, SEEDS_BY_DEFAULT = 20 };

static struct sweep sweep = {.grid.variants = 1, .plant = PLANT_SIM};
static const char *vary[VARIED_MAX], *shard = "1/1", *csv_path, *report;
static int vary_count;
static long jobs;
static bool logs, on_daemon;

/* Both 1/N to N/N and 0/N to N-1/N cover the sweep, since schedulers count either way. */
static void take_shard(void)
{
    char *slash = NULL, *end = NULL;
    const long index = strtol(shard, &slash, 10);
    sweep.shards = *slash == '/' && slash > shard ? strtol(slash + 1, &end, 10) : 0;
    REQUIRE(end && !*end && sweep.shards >= 1 && sweep.shards <= SWEEP_TRIALS_MAX,
            "--shard takes I/N, such as 3/8.");
    REQUIRE(index >= 0 && index <= sweep.shards, "The I of --shard I/N is from 0 to %ld.",
            sweep.shards);
    sweep.shard = (index + sweep.shards - 1) % sweep.shards;
}

static void open_sweep(void)
{
    struct grid *grid = &sweep.grid;
    grid->sources = cli.sources;
    grid->seed = cli.seed;
    sweep.folder = sweep.folder ? sweep.folder : cli.trials;
    sweep.logs = logs || report;
    sweep.controller = own_controller();
    sweep.controller_path = cli.controller;
    take_shard();
    for (int i = 0; i < vary_count; i++)
        check(grid_vary(grid, vary[i], &cli.error));
    if (grid->repeats == 0)
        grid->repeats = vary_count && !grid->draws ? 1 : SEEDS_BY_DEFAULT;
    if (on_daemon) {
        REQUIRE(!cli.sources.rig && !cli.controller,
                "--daemon uses the daemon's rig and controller. Give %s to spillrigd instead.",
                cli.controller ? "--controller" : "--rig");
        json_auto_t *reply = ask_daemon("settings"), *status = ask_daemon("status");
        sweep.base = allocated(strdup(json_text(reply, "settings")));
        sweep.plant = outcome_plant_kind(status);
    }
    check(sweep_open(&sweep, &cli.error));
    if (on_daemon)
        campaign_check(&sweep);
}

static bool simulate_all(struct error *error)
{
    sweep_simulate(&sweep, jobs ? (int)jobs : parallel_cores(), progress_draw);
    progress_end();
    return journal_flush(&sweep) || sweep.shards == 1 ||
           FAIL(error, STATUS_RIG_FAULT,
                "the shard's results could not be kept in %s. Make room there, and run it again.",
                sweep.folder);
}

/* What did run is told and written even if the sweep ended early, and then that is the error. */
static void run(void)
{
    open_sweep();
    FILE *csv = open_output(csv_path); /* before any trial runs, so that a bad path costs no time */
    check(journal_open(&sweep, &cli.error));
    struct error ended;
    const bool ran = on_daemon ? campaign_run(&sweep, &ended) : simulate_all(&ended);
    sweep_heed_notes(&sweep);
    const struct census all = sweep_census(&sweep);
    const bool refused = all.worst && all.endings[ENDING_REFUSED] == all.trials;
    if (!refused) {
        sweep_print(cli.text, &sweep);
        add_result(sweep_json(&sweep));
    }
    sweep_write_rows(&sweep, csv, cli.junit);
    close_output(csv, csv_path);
    const bool reported = !report || report_write_study(&sweep.study, sweep.profile, REPORT_POINTS,
                                                        report, &cli.error);
    check((ran || FAIL(&cli.error, ended.status, "%s", ended.text)) && reported);
    struct junit *junit = cli.junit; /* written now, so that a full disk costs no results */
    cli.junit = NULL;
    check(junit_close(junit, &cli.error));
    if (sweep.shards == 1)
        journal_remove(&sweep);
    /* A sweep of which no trial could even be planned is bad input, not a finding. */
    REQUIRE(!refused, "%s", all.worst->reason);
    cli.status = all.endings[ENDING_PASS] == all.trials ? STATUS_PASS : STATUS_FAIL;
    sweep_close(&sweep);
}

const struct cli_command sweep_command = {
    "sweep",
    "Run many trials over seeds and settings",
    .arguments = "PROFILE",
    .help = "Runs many trials over seeds and settings, and tells the pass rate and the worst case. "
            "After an interruption, the same command resumes.",
    .common = CLI_JSON | CLI_RIG | CLI_OVERRIDES | CLI_SEED | CLI_JUNIT | CLI_SOCKET |
              CLI_PERMISSIONS | CLI_CONTROLLER,
    .options = CLI_OPTIONS(
        {"vary", "KEY=A,B,..", "Try each value; or draw from a range, as in cup.fill=40mm..70mm",
         CLI_LIST(vary, vary_count)},
        {"trials", "N", "Seeds for each variant (default 1 for a grid, else 20)",
         .integer = &sweep.grid.repeats, .least = 1, .most = SWEEP_TRIALS_MAX},
        {"equal-time", NULL, "Give each step of every variant the time that the slowest needs",
         .flag = &sweep.equal_time},
        {"jobs", "N", "Threads (default: every core)", .integer = &jobs, .least = 1,
         .most = JOBS_MAX},
        {"shard", "I/N", "Run one of N parts. The same command without it merges them",
         .text = &shard},
        {"csv", "F", "Write a row for each trial", .text = &csv_path, .output = true},
        {"logs", NULL, "Keep a log of each simulated trial", .flag = &logs},
        {"report", "F.html", "Keep logs, and write a page of every trial", .text = &report,
         .output = true},
        {"dir", "DIR", "Folder for progress and logs (or $SPILLRIG_TRIALS; default ./trials)",
         .text = &sweep.folder},
        {"daemon", NULL, "Run on the daemon's rig, in place of the simulation",
         .flag = &on_daemon}),
    .run = run,
};
