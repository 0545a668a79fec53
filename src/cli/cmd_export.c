/* spillrig export: a trial's signals as CSV. */
#include <limits.h>

#include "cli/command.h"
#include "log/export.h"

enum { SPREADSHEET_ROWS = 1 << 20 };

static struct export_request request = {.topic = "signals", .every = 1};
static const char *csv = "-";

static void run(void)
{
    struct log_reader *reader = log_open(log_of(cli.arguments[0]), &cli.error);
    long rows = 0;
    check(reader && export_csv(reader, &request, csv, &rows, &cli.error));
    log_close(reader);
    if (strcmp(csv, "-") == 0)
        return;
    add_result(json_pack("{s:o, s:I}", "csv", json_path(csv), "rows", (json_int_t)rows));
    say("Wrote %ld rows to %s\n", rows, csv);
    if (rows >= SPREADSHEET_ROWS)
        fprintf(stderr, "A spreadsheet holds %d rows; --every %ld would fit.\n", SPREADSHEET_ROWS,
                rows * request.every / (SPREADSHEET_ROWS - 1) + 1);
}

const struct cli_command export_command = {
    "export",
    "Write a trial's signals as CSV",
    .arguments = "TRIAL",
    .help =
        "Writes a trial's signals as CSV, one row for each tick. TRIAL is a log, an id or last.",
    .common = CLI_JSON | CLI_TRIALS,
    .options = CLI_OPTIONS(
        {"csv", "FILE", "Where to write (default: standard output)", .text = &csv, .output = true},
        {"signals", "A,B,..", "Only these columns, after the time", .text = &request.columns},
        {"every", "N", "Keep one row in N", .integer = &request.every, .least = 1, .most = INT_MAX},
        {"decimal-comma", NULL, "Write 1,5;2,5 for spreadsheets set that way",
         .flag = &request.decimal_comma},
        {"topic", "NAME", "signals (the default), or the exact tick, imu, command or knot",
         .text = &request.topic}),
    .run = run,
};
