/* spillrig export: a trial's signals as CSV. */
#include <limits.h>
#include <stdlib.h>

#include "base/text.h"
#include "cli/cli.h"
#include "log/export.h"
#include "study/compare/catalogue.h"

enum { SPREADSHEET_ROWS = 1 << 20 };

static struct export_request request = {.topic = "signals", .every = 1};
static const char *csv = "-";

static bool run(struct cli_options *options, struct error *error)
{
    bool to_file = strcmp(csv, "-") != 0;
    char *path = trial_find(options->trials, options->arguments[0], error);
    struct log_reader *reader = path ? log_open(path, error) : NULL;
    long rows = 0;
    bool written = reader && export_csv(reader, &request, csv, &rows, error);
    log_close(reader);
    free(path);
    if (!written)
        return false;
    if (options->json) {
        cli_print_json(json_pack("{s:o, s:I}", "csv", json_path(csv), "rows", (json_int_t)rows));
    } else if (to_file) {
        printf("Wrote %ld rows to ", rows);
        text_print(stdout, csv);
        putchar('\n');
    }
    if (to_file && rows >= SPREADSHEET_ROWS)
        fprintf(stderr, "A spreadsheet holds %d rows; --every %ld would fit.\n", SPREADSHEET_ROWS,
                rows * request.every / (SPREADSHEET_ROWS - 1) + 1);
    return true;
}

const struct cli_command export_command = {
    "export",
    "Write a trial's signals as CSV",
    .arguments = "TRIAL",
    .help =
        "Writes a trial's signals as CSV, one row for each tick. TRIAL is a log, an id or last.",
    .common = CLI_JSON | CLI_TRIALS,
    .options = CLI_OPTIONS(
        {"csv", "FILE", "Where to write (default: standard output)", .text = &csv},
        {"signals", "A,B,..", "Only these columns, after the time", .text = &request.columns},
        {"every", "N", "Keep one row in N", .integer = &request.every, .least = 1, .most = INT_MAX},
        {"decimal-comma", NULL, "Write 1,5;2,5 for spreadsheets set that way",
         .flag = &request.decimal_comma},
        {"topic", "NAME", "signals (the default), or the exact tick, imu, command or knot",
         .text = &request.topic}),
    .run = run,
};
