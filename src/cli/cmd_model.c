/* spillrig model: a pendulum experiment. */
#include <string.h>

#include "base/text.h"
#include "cli/cli.h"
#include "log/outcome.h"
#include "log/output.h"
#include "study/pendulum/bench.h"

static struct {
    const char *csv, *out;
} given;

static bool run(struct cli_options *options, struct error *error)
{
    options->sources.profile = options->arguments[0];
    struct experiment experiment;
    if (!experiment_load(&experiment, &options->sources, error))
        return false;

    struct bench_request request = {&experiment, options->seed, given.out,
                                    given.out ? NULL : options->trials, NULL};
    if (given.csv && !(request.csv = output_open(given.csv, error)))
        return false;
    FILE *summary = request.csv == stdout ? stderr : stdout;
    json_t *outcome = bench_run(&request, error);
    if ((request.csv && !output_close(request.csv, given.csv, error)) || !outcome) {
        json_decref(outcome);
        return false;
    }
    bool passed = strcmp(json_text(outcome, "verdict"), verdict_name(VERDICT_PASS)) == 0;
    if (options->json) {
        cli_print_json(outcome);
    } else {
        outcome_print(summary, outcome);
        json_decref(outcome);
    }
    options->status = passed ? STATUS_PASS : STATUS_FAIL;
    return true;
}

const struct cli_command model_command = {
    "model",
    "Run a pendulum experiment",
    .arguments = "FILE",
    .help = "Runs a simple, double or spherical pendulum, and logs it as a trial for show, compare "
            "and report. FILE describes the experiment, or names an example: small-swing, "
            "large-swing, euler, double, chaos, pid, spherical or carried.",
    .common = CLI_JSON | CLI_OVERRIDES | CLI_TRIALS | CLI_SEED,
    .options = CLI_OPTIONS(
        {"csv", "F", "Write every sample, in SI units; - is standard output", .text = &given.csv},
        {"out", "F.ulg", "The log's file, in place of a new one in the trials folder",
         .text = &given.out}),
    .run = run,
};
