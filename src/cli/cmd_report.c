/* spillrig report: trials as one HTML page. */
#include <limits.h>
#include <string.h>

#include "base/text.h"
#include "cli/trials.h"
#include "report/report.h"

enum { KEY_OUT = 256, KEY_POINTS };

struct own {
    struct trial_filters filters;
    const char *out;
    size_t points;
};

static void take(void *context, int key, char *value, struct argp_state *state)
{
    struct own *own = context;
    if (key == KEY_OUT)
        own->out = value;
    else if (key == KEY_POINTS)
        own->points = cli_integer(state, "--points", value, 100, REPORT_POINTS_MAX);
    else
        trial_filters_take(&own->filters, key, value);
}

static const struct argp_option own_options[] = {
    {"out", KEY_OUT, "FILE.html", 0, "Where to write (default report.html)", 0},
    {"points", KEY_POINTS, "N", 0, "Thin longer signals to this, keeping peaks (default 16384)", 0},
    TRIAL_FILTER_OPTIONS,
    {0},
};

static const struct cli_syntax syntax = {
    .arguments = "[TRIAL...]",
    .help = "Writes one HTML file that opens offline, with the trials' charts overlaid and an "
            "animation. A TRIAL is a log, an id, last (the default), last~1, a folder or tag:NAME.",
    .most = INT_MAX,
    .common = CLI_JSON | CLI_TRIALS,
    .options = own_options,
    .take = take,
};

static int run(int argc, char **argv)
{
    struct own own = {.out = "report.html", .points = REPORT_POINTS};
    struct cli_options options = cli_parse(&syntax, argc, argv, &own);
    char *last[] = {"last"};
    if (options.argument_count == 0 && !own.filters.conditions) {
        options.arguments = last;
        options.argument_count = COUNT_OF(last);
    }
    struct error error;
    json_t *trials = cli_trials(&options, &own.filters, &error);
    bool written = trials && report_write(trials, own.points, own.out, &error);
    json_decref(trials);
    if (!written)
        return cli_fail(&options, &error);
    if (strcmp(own.out, "-") == 0)
        return STATUS_PASS;
    if (options.json) {
        cli_print_json(json_pack("{s:o}", "report", json_path(own.out)));
    } else {
        fputs("Wrote ", stdout);
        text_print(stdout, own.out);
        puts("; open it in a browser.");
    }
    return STATUS_PASS;
}

const struct cli_command report_command = {
    "report", "Write trials as one HTML page, with charts and an animation", run};
