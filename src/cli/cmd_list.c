/* spillrig list: one line for each trial. */
#include <limits.h>
#include <stdlib.h>
#include <time.h>

#include "base/table.h"
#include "base/text.h"
#include "cli/trials.h"
#include "log/outcome.h"
#include "study/compare/catalogue.h"
#include "study/compare/selection.h"

static struct {
    const char *sort;
    long limit;
} given;

static const char *const words[] = {"profile", "strategy", "rig", "verdict"};
static const char *const figures[] = {"duration_s", "peak_wave_mm", "spill_risk",
                                      "rms_tilt_error_deg"};

static void add_notes(struct table *table, const json_t *trial)
{
    const json_t *tags = json_object_get(trial, "tags"), *notes = json_object_get(trial, "notes");
    char *text = NULL;
    FILE *out = allocated(open_memstream(&text, &(size_t){0}));
    if (json_is_true(json_object_get(json_object_get(trial, "observed"), "spilled")))
        fputs(" (seen to spill)", out);
    for (size_t i = 0; i < json_array_size(tags); i++)
        fprintf(out, " #%s", json_item_text(tags, i));
    for (size_t i = 0; i < json_array_size(notes); i++)
        fprintf(out, "%s %s", i == 0 ? "" : ";", json_item_text(notes, i));
    fclose(out);
    table_cell(table, "%s", text + (*text == ' '));
    free(text);
}

static void print_table(const json_t *trials)
{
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

static json_t *limited(json_t *trials)
{
    const size_t count = json_array_size(trials), limit = given.limit;
    if (limit == 0 || limit >= count)
        return json_incref(trials);
    json_t *kept = json_array();
    for (size_t i = 0; i < limit; i++)
        json_array_append(kept, json_array_get(trials, given.sort ? i : count - limit + i));
    return kept;
}

static bool run(struct cli_options *options, struct error *error)
{
    bool filtered = cli_has_filters(options);
    /* Left to the exit: freeing thousands of summaries takes half as long as reading them. */
    static json_t *volatile all;
    all = cli_trials(options, error);
    if (!all || (given.sort && !trials_sort(all, given.sort, error)))
        return false;
    json_t *trials = limited(all);
    if (options->json)
        cli_print_json(json_pack("{s:O}", "trials", trials));
    else if (json_array_size(trials) > 0)
        print_table(trials);
    else
        puts(filtered ? "No trial matches." : "No trials yet. \"spillrig sim sweep\" makes one.");
    json_decref(trials);
    return true;
}

const struct cli_command list_command = {
    "list",
    "List, filter and sort trials",
    .arguments = "[DIR...]",
    .help = "Lists the trials in a folder, oldest first.",
    .common = CLI_JSON | CLI_TRIALS | CLI_FILTERS,
    .options =
        CLI_OPTIONS({"sort", "KEY", "By a figure or setting, such as peak_wave_mm; -KEY falls",
                     .text = &given.sort},
                    {"limit", "N", "Only the newest N, or with --sort the first N",
                     .integer = &given.limit, .least = 1, .most = INT_MAX}),
    .run = run,
};
