/* spillrig export: a trial's signals as CSV. */
#include <limits.h>
#include <stdlib.h>

#include "base/text.h"
#include "cli/cli.h"
#include "log/export.h"
#include "study/compare/catalogue.h"

enum { KEY_CSV = 256, KEY_SIGNALS, KEY_TOPIC, KEY_EVERY, KEY_DECIMAL_COMMA };
enum { SPREADSHEET_ROWS = 1 << 20 };

struct own {
    struct export_request request;
    const char *csv;
};

static void take(void *context, int key, char *value, struct argp_state *state)
{
    struct own *own = context;
    if (key == KEY_CSV)
        own->csv = value;
    else if (key == KEY_SIGNALS)
        own->request.columns = value;
    else if (key == KEY_TOPIC)
        own->request.topic = value;
    else if (key == KEY_EVERY)
        own->request.every = (long)cli_integer(state, "--every", value, 1, INT_MAX);
    else
        own->request.decimal_comma = true;
}

static const struct argp_option own_options[] = {
    {"csv", KEY_CSV, "FILE", 0, "Where to write (default: standard output)", 0},
    {"signals", KEY_SIGNALS, "A,B,..", 0, "Only these columns, after the time", 0},
    {"every", KEY_EVERY, "N", 0, "Keep one row in N", 0},
    {"decimal-comma", KEY_DECIMAL_COMMA, NULL, 0, "Write 1,5;2,5 for spreadsheets set that way", 0},
    {"topic", KEY_TOPIC, "NAME", 0, "signals (the default), or the exact tick, imu or command", 0},
    {0},
};

static const struct cli_syntax syntax = {
    .arguments = "TRIAL",
    .help =
        "Writes a trial's signals as CSV, one row for each tick. TRIAL is a log, an id or last.",
    .least = 1,
    .most = 1,
    .common = CLI_JSON | CLI_TRIALS,
    .options = own_options,
    .take = take,
};

static int run(int argc, char **argv)
{
    struct own own = {.request = {.topic = "signals", .every = 1}, .csv = "-"};
    struct cli_options options = cli_parse(&syntax, argc, argv, &own);
    struct error error;
    bool to_file = strcmp(own.csv, "-") != 0;
    if (options.json && !to_file) {
        error_set(&error, STATUS_BAD_INPUT, "--json takes standard output, so give --csv FILE");
        return cli_fail(&options, &error);
    }
    char *path = trial_find(options.trials, options.arguments[0], &error);
    struct log_reader *reader = path ? log_open(path, &error) : NULL;
    long rows = 0;
    bool written = reader && export_csv(reader, &own.request, own.csv, &rows, &error);
    log_close(reader);
    free(path);
    if (!written)
        return cli_fail(&options, &error);
    if (options.json) {
        cli_print_json(
            json_pack("{s:o, s:I}", "csv", json_path(own.csv), "rows", (json_int_t)rows));
    } else if (to_file) {
        printf("Wrote %ld rows to ", rows);
        text_print(stdout, own.csv);
        putchar('\n');
    }
    if (to_file && rows >= SPREADSHEET_ROWS)
        fprintf(stderr, "A spreadsheet holds %d rows; --every %ld would fit.\n", SPREADSHEET_ROWS,
                rows * own.request.every / (SPREADSHEET_ROWS - 1) + 1);
    return STATUS_PASS;
}

const struct cli_command export_command = {"export", "Write a trial's signals as CSV", run};
