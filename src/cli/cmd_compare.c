/* spillrig compare: is B better than A, and what was changed? */
#include <limits.h>

#include "cli/trials.h"
#include "study/compare/compare.h"

static struct compare_request request;

static bool run(struct cli_options *options, struct error *error)
{
    char *last_two[] = {"last~1", "last"};
    if (options->argument_count == 0 && !request.by && !cli_has_filters(options)) {
        options->arguments = last_two;
        options->argument_count = COUNT_OF(last_two);
    }
    request.trials = cli_trials(options, error);
    json_t *comparison = request.trials ? compare_trials(&request, error) : NULL;
    for (size_t i = 0; i < json_array_size(request.trials); i++)
        json_object_del(json_array_get(request.trials, i), "settings");
    json_decref(request.trials);
    if (!comparison)
        return false;
    bool regressed = json_array_size(json_object_get(comparison, "regressions")) > 0;
    if (options->json)
        cli_print_json(json_incref(comparison));
    else
        compare_print(stdout, comparison);
    json_decref(comparison);
    options->status = regressed ? STATUS_FAIL : STATUS_PASS;
    return true;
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
        {"by", "KEY", "Group repeated trials by \"tag\" or by a setting, such as strategy",
         .text = &request.by},
        {"tolerance", "[NAME=]AMOUNT",
         "Exit 1 if a figure or signal is worse than the baseline's by more, as in "
         "peak_wave_mm=0.5, duration_s=5% or 10%",
         .text = request.tolerances, .count = &request.tolerance_count, .most = TOLERANCES_MAX}),
    .run = run,
};
