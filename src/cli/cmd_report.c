/* spillrig report: trials as one HTML page. */
#include <limits.h>
#include <string.h>

#include "base/text.h"
#include "cli/trials.h"
#include "report/report.h"

static struct {
    const char *out;
    long points;
} given = {"report.html", REPORT_POINTS};

static bool run(struct cli_options *options, struct error *error)
{
    char *last[] = {"last"};
    if (options->argument_count == 0 && !cli_has_filters(options)) {
        options->arguments = last;
        options->argument_count = COUNT_OF(last);
    }
    json_t *trials = cli_trials(options, error);
    bool written = trials && report_write(trials, given.points, given.out, error);
    json_decref(trials);
    if (!written)
        return false;
    if (strcmp(given.out, "-") == 0)
        return true;
    if (options->json) {
        cli_print_json(json_pack("{s:o}", "report", json_path(given.out)));
    } else {
        fputs("Wrote ", stdout);
        text_print(stdout, given.out);
        puts("; open it in a browser.");
    }
    return true;
}

const struct cli_command report_command = {
    "report",
    "Write trials as one HTML page, with charts and an animation",
    .arguments = "[TRIAL...]",
    .help = "Writes one HTML file that opens offline, with the trials' charts overlaid and an "
            "animation. A TRIAL is a log, an id, last (the default), last~1, a folder or tag:NAME.",
    .common = CLI_JSON | CLI_TRIALS | CLI_FILTERS,
    .options = CLI_OPTIONS(
        {"out", "FILE.html", "Where to write (default report.html)", .text = &given.out},
        {"points", "N", "Thin longer signals to this, keeping peaks (default 16384)",
         .integer = &given.points, .least = 100, .most = REPORT_POINTS_MAX}),
    .run = run,
};
