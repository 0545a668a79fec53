/* spillrig model: a pendulum experiment. */
#include <string.h>

#include "base/text.h"
#include "cli/cli.h"
#include "log/outcome.h"
#include "log/output.h"
#include "study/pendulum/bench.h"

enum { OPTION_CSV = 256, OPTION_OUT };

struct model_options {
    const char *csv, *out;
};

static void take(void *own, int key, char *value, struct argp_state *state)
{
    (void)state;
    struct model_options *options = own;
    *(key == OPTION_CSV ? &options->csv : &options->out) = value;
}

static const struct cli_syntax syntax = {
    .arguments = "FILE",
    .help = "Runs a simple, double or spherical pendulum, and logs it as a trial for show, compare "
            "and report. FILE describes the experiment, or names an example: small-swing, "
            "large-swing, euler, double, chaos, pid, spherical or carried.",
    .least = 1,
    .most = 1,
    .common = CLI_JSON | CLI_OVERRIDES | CLI_TRIALS | CLI_SEED,
    .options =
        (const struct argp_option[]){
            {"csv", OPTION_CSV, "F", 0, "Write every sample, in SI units; - is standard output", 0},
            {"out", OPTION_OUT, "F.ulg", 0,
             "The log's file, in place of a new one in the trials folder", 0},
            {0}},
    .take = take,
};

static int run(int argc, char **argv)
{
    struct model_options own = {0};
    struct cli_options options = cli_parse(&syntax, argc, argv, &own);
    options.sources.profile = options.arguments[0];
    struct experiment experiment;
    struct error error;
    if (!experiment_load(&experiment, &options.sources, &error))
        return cli_fail(&options, &error);

    struct bench_request request = {&experiment, options.seed, own.out,
                                    own.out ? NULL : options.trials, NULL};
    if (own.csv && !(request.csv = output_open(own.csv, &error)))
        return cli_fail(&options, &error);
    FILE *summary = request.csv == stdout ? stderr : stdout;
    json_t *outcome = bench_run(&request, &error);
    if ((request.csv && !output_close(request.csv, own.csv, &error)) || !outcome) {
        json_decref(outcome);
        return cli_fail(&options, &error);
    }
    bool passed = strcmp(json_text(outcome, "verdict"), verdict_name(VERDICT_PASS)) == 0;
    if (options.json) {
        cli_print_json(outcome);
    } else {
        outcome_print(summary, outcome);
        json_decref(outcome);
    }
    return passed ? STATUS_PASS : STATUS_FAIL;
}

const struct cli_command model_command = {"model", "Run a pendulum experiment", run};
