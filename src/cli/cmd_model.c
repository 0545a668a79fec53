/* spillrig model: a pendulum experiment. */
#include "cli/command.h"
#include "study/pendulum/bench.h"

static const char *csv_path;

static void run(void)
{
    cli.sources.profile = cli.arguments[0];
    struct experiment experiment;
    check(experiment_load(&experiment, &cli.sources, &cli.error));
    const struct bench_request request = {&experiment, cli.seed, cli.out,
                                          cli.out ? NULL : cli.trials, open_output(csv_path)};
    json_t *outcome = bench_run(&request, &cli.error);
    close_output(request.csv, csv_path);
    tell_outcome(outcome);
}

const struct cli_command model_command = {
    "model",
    "Run a pendulum experiment",
    .arguments = "FILE",
    .help = "Runs a simple, double or spherical pendulum, and logs it as a trial for show, compare "
            "and report. FILE describes the experiment, or names an example: small-swing, "
            "large-swing, euler, double, chaos, pid, spherical or carried.",
    .common = CLI_JSON | CLI_OVERRIDES | CLI_TRIALS | CLI_SEED | CLI_LOG,
    .options = CLI_OPTIONS({"csv", "F", "Write every sample, in SI units; - is standard output",
                            .text = &csv_path, .output = true}),
    .run = run,
};
