/* spillrig compare: is B better than A, and what was changed? */
#include "cli/trials.h"
#include "report/comparison.h"

static struct compare_request request;

static bool run(struct cli_options *options, struct error *error)
{
    char *last_two[] = {"last~1", "last"};
    if (options->argument_count == 0 && request.by_count == 0 && !cli_has_filters(options)) {
        options->arguments = last_two;
        options->argument_count = COUNT_OF(last_two);
    }
    request.trials = cli_trials(options, error);
    struct comparison comparison = {0};
    const bool compared = request.trials && compare_trials(&comparison, &request, error);
    if (compared && options->json)
        cli_print_json(comparison_json(&comparison));
    else if (compared)
        comparison_print(stdout, &comparison);
    options->status = compared && *comparison.regressions ? STATUS_FAIL : STATUS_PASS;
    comparison_free(&comparison);
    json_decref(request.trials);
    return compared;
}

const struct cli_command compare_command = {
    "compare",
    "Put trials side by side, with the settings that differ",
    .arguments = "[TRIAL...]",
    .help =
        "Puts trials side by side, with the first as the baseline. A TRIAL is a log, an id, "
        "last, last~1, a folder or tag:NAME. With none it takes the last two, or with --by or a "
        "filter all of them.",
    .common = CLI_JSON | CLI_TRIALS | CLI_FILTERS,
    .options = CLI_OPTIONS(
        CLI_BY_OPTION(request),
        {"tolerance", "[NAME=]AMOUNT",
         "Exit 1 if a figure or signal is worse than the baseline's by more, as in "
         "peak_wave_mm=0.5, duration_s=5% or 10%",
         .text = request.tolerances, .count = &request.tolerance_count, .most = TOLERANCES_MAX}),
    .run = run,
};
