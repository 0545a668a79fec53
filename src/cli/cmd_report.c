/* spillrig report: trials as one HTML page. */
#include "cli/command.h"
#include "report/report.h"
#include "study/compare/compare.h"

static const char *out = "report.html";
static long points = REPORT_POINTS;

static void run(void)
{
    json_auto_t *trials = chosen_trials(1);
    struct comparison comparison = {trials, cli.by, .by_count = cli.by_count};
    if (cli.by_count == 0)
        check(report_write(trials, points, out, &cli.error));
    else
        check(compare_trials(&comparison, &cli.error) &&
              report_write_study(&comparison.study, json_text(json_array_get(trials, 0), "profile"),
                                 points, out, &cli.error));
    comparison_free(&comparison);
    add_result(json_pack("{s:o}", "report", json_path(out)));
    if (strcmp(out, "-") != 0)
        say("Wrote %s; open it in a browser.\n", out);
}

const struct cli_command report_command = {
    "report",
    "Write trials as one HTML page, with charts and an animation",
    .arguments = "[TRIAL...]",
    .help = "Writes one HTML file that opens offline, with the trials' charts overlaid and an "
            "animation. A TRIAL is a log, an id, last (the default), last~1, a folder or tag:NAME.",
    .common = CLI_JSON | CLI_TRIALS | CLI_FILTERS | CLI_BY,
    .options = CLI_OPTIONS(
        {"out", "FILE.html", "Where to write (default report.html)", .text = &out, .output = true},
        {"points", "N", "Thin longer signals to this, keeping peaks (default 16384)",
         .integer = &points, .least = 100, .most = REPORT_POINTS_MAX}),
    .run = run,
};
