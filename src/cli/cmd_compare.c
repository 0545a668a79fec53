/* spillrig compare: is B better than A, and what was changed? */
#include <limits.h>

#include "cli/trials.h"
#include "study/compare/compare.h"

enum { KEY_BY = 256, KEY_TOLERANCE };

struct own {
    struct compare_request request;
    struct trial_filters filters;
};

static void take(void *context, int key, char *value, struct argp_state *state)
{
    struct own *own = context;
    if (key == KEY_BY)
        own->request.by = value;
    else if (key != KEY_TOLERANCE)
        trial_filters_take(&own->filters, key, value);
    else if (own->request.tolerance_count == TOLERANCES_MAX)
        argp_error(state, "more than %d tolerances", TOLERANCES_MAX);
    else
        own->request.tolerances[own->request.tolerance_count++] = value;
}

static const struct argp_option own_options[] = {
    {"by", KEY_BY, "KEY", 0, "Group repeated trials by \"tag\" or by a setting, such as strategy",
     0},
    {"tolerance", KEY_TOLERANCE, "[NAME=]AMOUNT", 0,
     "Exit 1 if a figure or signal is worse than the baseline's by more, as in peak_wave_mm=0.5, "
     "duration_s=5% or 10%",
     0},
    TRIAL_FILTER_OPTIONS,
    {0},
};

static const struct cli_syntax syntax = {
    .arguments = "[TRIAL...]",
    .help =
        "Puts trials side by side, with the first as the baseline. A TRIAL is a log, an id, "
        "last, last~1, a folder or tag:NAME. With none it takes the last two, or with --by or a "
        "filter all of them.",
    .most = INT_MAX,
    .common = CLI_JSON | CLI_TRIALS,
    .options = own_options,
    .take = take,
};

static int run(int argc, char **argv)
{
    struct own own = {0};
    struct cli_options options = cli_parse(&syntax, argc, argv, &own);
    char *last_two[] = {"last~1", "last"};
    if (options.argument_count == 0 && !own.request.by && !own.filters.conditions) {
        options.arguments = last_two;
        options.argument_count = COUNT_OF(last_two);
    }
    struct error error;
    own.request.trials = cli_trials(&options, &own.filters, &error);
    json_t *comparison = own.request.trials ? compare_trials(&own.request, &error) : NULL;
    for (size_t i = 0; i < json_array_size(own.request.trials); i++)
        json_object_del(json_array_get(own.request.trials, i), "settings");
    json_decref(own.request.trials);
    if (!comparison)
        return cli_fail(&options, &error);
    bool regressed = json_array_size(json_object_get(comparison, "regressions")) > 0;
    if (options.json)
        cli_print_json(json_incref(comparison));
    else
        compare_print(stdout, comparison);
    json_decref(comparison);
    return regressed ? STATUS_FAIL : STATUS_PASS;
}

const struct cli_command compare_command = {
    "compare", "Put trials side by side, with the settings that differ", run};
