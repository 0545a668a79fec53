/* spillrig report: trials as one HTML page. */
#include <string.h>

#include "base/text.h"
#include "cli/trials.h"
#include "report/report.h"
#include "study/compare/compare.h"

static struct {
    const char *out;
    long points;
} given = {"report.html", REPORT_POINTS};

static struct compare_request request;

static bool write_groups(struct error *error)
{
    struct comparison comparison;
    bool written = compare_trials(&comparison, &request, error) &&
                   report_write_study(&comparison.study,
                                      json_text(json_array_get(request.trials, 0), "profile"),
                                      given.points, given.out, error);
    comparison_free(&comparison);
    return written;
}

static bool run(struct cli_options *options, struct error *error)
{
    char *last[] = {"last"};
    if (options->argument_count == 0 && request.by_count == 0 && !cli_has_filters(options)) {
        options->arguments = last;
        options->argument_count = COUNT_OF(last);
    }
    request.trials = cli_trials(options, error);
    bool written =
        request.trials &&
        (request.by_count > 0 ? write_groups(error)
                              : report_write(request.trials, given.points, given.out, error));
    json_decref(request.trials);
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
        CLI_BY_OPTION(request),
        {"points", "N", "Thin longer signals to this, keeping peaks (default 16384)",
         .integer = &given.points, .least = 100, .most = REPORT_POINTS_MAX}),
    .run = run,
};
