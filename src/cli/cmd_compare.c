/* spillrig compare: is B better than A, and what was changed? */
#include "cli/command.h"
#include "report/study.h"

static const char *tolerances[TOLERANCES_MAX];
static int tolerance_count;

static void run(void)
{
    json_auto_t *trials = chosen_trials(2);
    struct comparison comparison = {trials, cli.by, cli.by_count, .tolerances = tolerances,
                                    tolerance_count};
    check(compare_trials(&comparison, &cli.error));
    comparison_print(cli.text, &comparison);
    add_result(comparison_json(&comparison));
    cli.status = comparison.regressions ? STATUS_FAIL : STATUS_PASS;
    comparison_free(&comparison);
}

const struct cli_command compare_command = {
    "compare",
    "Put trials side by side, with the settings that differ",
    .arguments = "[TRIAL...]",
    .help =
        "Puts trials side by side, with the first as the baseline. A TRIAL is a log, an id, "
        "last, last~1, a folder or tag:NAME. With none it takes the last two, or with --by or a "
        "filter all of them.",
    .common = CLI_JSON | CLI_TRIALS | CLI_FILTERS | CLI_BY,
    .options =
        CLI_OPTIONS({"tolerance", "[NAME=]AMOUNT",
                     "Exit 1 if a figure or signal is worse than the baseline's by more, as in "
                     "peak_wave_mm=0.5, duration_s=5% or 10%",
                     CLI_LIST(tolerances, tolerance_count)}),
    .run = run,
};
