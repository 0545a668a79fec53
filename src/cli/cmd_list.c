/* spillrig list: one line for each trial. */
#include <limits.h>

#include "cli/command.h"

static const char *sort;
static long limit = LONG_MAX;

static void add_notes(struct table *table, const json_t *trial)
{
    const json_t *tags = json_object_get(trial, "tags"), *notes = json_object_get(trial, "notes");
    AUTO_FREE char *text = NULL;
    if (json_flag(json_object_get(trial, "observed"), "spilled"))
        text_append(&text, " (seen to spill)");
    for (size_t i = 0; i < json_array_size(tags); i++)
        text_append(&text, " #%s", json_item_text(tags, i));
    for (size_t i = 0; i < json_array_size(notes); i++)
        text_append(&text, "%s %s", i == 0 ? "" : ";", json_item_text(notes, i));
    table_cell(table, "%s", text ? text + 1 : "");
}

static void print_table(const json_t *trials)
{
    static const char *const words[] = {"profile", "strategy", "rig", "verdict"};
    static const char *const figures[] = {"duration_s", "peak_wave_mm", "spill_risk",
                                          "rms_tilt_error_deg"};
    struct table *table = TABLE("id", "started", "profile", "strategy", "rig", "verdict", "plant",
                                ">time/s", ">wave/mm", ">risk", ">error/deg", "notes");
    bool marked = false;
    for (size_t t = 0; t < json_array_size(trials); t++) {
        const json_t *trial = json_array_get(trials, t);
        char started[32] = "";
        strftime(started, sizeof started, "%F %R",
                 localtime_r(&(time_t){trial_started(trial)}, &(struct tm){0}));
        table_cell(table, "%s", json_text(trial, "id"));
        table_cell(table, "%s", started);
        for (size_t i = 0; i < COUNT_OF(words); i++)
            table_cell(table, "%s", json_text(trial, words[i]));
        table_cell(table, "%s", outcome_plant(trial));
        for (size_t i = 0; i < COUNT_OF(figures); i++) {
            bool estimate = *outcome_caveat(trial, figures[i]);
            marked |= estimate;
            table_cell(table, "%s%s", estimate ? "*" : "",
                       number_text(outcome_figure(trial, figures[i])).text);
        }
        add_notes(table, trial);
    }
    table_print(table, stdout, 0);
    if (marked)
        puts("* an estimate, or tilt from the joints");
}

static void run(void)
{
    /* Left to the exit: freeing thousands of summaries takes half as long as reading them. */
    static json_t *volatile all;
    all = chosen_trials(0);
    check(!sort || trials_sort(all, sort, &cli.error));
    const size_t count = json_array_size(all),
                 shown = (size_t)limit < count ? (size_t)limit : count;
    json_t *trials = json_array();
    for (size_t i = 0; i < shown; i++)
        json_array_append(trials, json_array_get(all, sort ? i : count - shown + i));
    add_result(json_pack("{s:o}", "trials", trials));
    if (count == 0)
        say(cli.condition_count ? "No trial matches.\n"
                                : "No trials yet. \"spillrig sim sweep\" makes one.\n");
    else if (!cli.json)
        print_table(trials);
}

const struct cli_command list_command = {
    "list",
    "List, filter and sort trials",
    .arguments = "[DIR...]",
    .help = "Lists the trials in a folder, oldest first.",
    .common = CLI_JSON | CLI_TRIALS | CLI_FILTERS,
    .options = CLI_OPTIONS(
        {"sort", "KEY", "By a figure or setting, such as peak_wave_mm; -KEY falls", .text = &sort},
        {"limit", "N", "Only the newest N, or with --sort the first N", .integer = &limit,
         .least = 1, .most = INT_MAX}),
    .run = run,
};
