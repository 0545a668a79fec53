/* spillrig list: one line for each trial. */
#include <limits.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>

#include "base/text.h"
#include "cli/trials.h"
#include "log/outcome.h"
#include "study/compare/catalogue.h"
#include "study/compare/selection.h"

enum { KEY_SORT = 256, KEY_LIMIT };

struct own {
    struct trial_filters filters;
    const char *sort;
    size_t limit;
};

static void take(void *context, int key, char *value, struct argp_state *state)
{
    struct own *own = context;
    if (key == KEY_SORT)
        own->sort = value;
    else if (key == KEY_LIMIT)
        own->limit = cli_integer(state, "--limit", value, 1, INT_MAX);
    else
        trial_filters_take(&own->filters, key, value);
}

static const struct argp_option own_options[] = {
    {"sort", KEY_SORT, "KEY", 0, "By a figure or setting, such as peak_wave_mm; -KEY falls", 0},
    {"limit", KEY_LIMIT, "N", 0, "Only the newest N, or with --sort the first N", 0},
    TRIAL_FILTER_OPTIONS,
    {0},
};

static const struct cli_syntax syntax = {
    .arguments = "[DIR]",
    .help = "Lists the trials in a folder, oldest first.",
    .most = INT_MAX,
    .common = CLI_JSON | CLI_TRIALS,
    .options = own_options,
    .take = take,
};

static const struct {
    const char *key, *heading;
} words[] = {{"id", "id"},
             {"profile", "profile"},
             {"strategy", "strategy"},
             {"rig", "rig"},
             {"verdict", "verdict"}},
  figures[] = {{"duration_s", "time/s"},
               {"peak_wave_mm", "wave/mm"},
               {"spill_risk", "risk"},
               {"rms_tilt_error_deg", "error/deg"}};

static int columns_of(const char *text)
{
    wchar_t wide[NAME_MAX + 1];
    size_t length = mbstowcs(wide, text, COUNT_OF(wide));
    int width = length < COUNT_OF(wide) ? wcswidth(wide, length) : -1;
    return width < 0 ? (int)strlen(text) : width;
}

static void print_local_time(time_t time)
{
    char text[32] = "";
    strftime(text, sizeof text, "%F %R", localtime_r(&time, &(struct tm){0}));
    printf("%-18s", text);
}

static void print_notes(const json_t *trial)
{
    const json_t *tags = json_object_get(trial, "tags"), *notes = json_object_get(trial, "notes");
    if (json_is_true(json_object_get(json_object_get(trial, "observed"), "spilled")))
        fputs(" (seen to spill)", stdout);
    for (size_t i = 0; i < json_array_size(tags); i++) {
        fputs(" #", stdout);
        text_print(stdout, json_item_text(tags, i));
    }
    for (size_t i = 0; i < json_array_size(notes); i++) {
        fputs(i == 0 ? " " : "; ", stdout);
        text_print(stdout, json_item_text(notes, i));
    }
}

/* True if it marked a figure as an estimate. */
static bool print_trial(const json_t *trial, const int *widths)
{
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        const char *word = json_text(trial, words[i].key);
        text_print(stdout, word);
        printf("%*s", widths[i] - columns_of(word) + 2, "");
        if (i == 0)
            print_local_time(trial_started(trial));
    }
    printf("%-9s", outcome_plant(trial));
    bool marked = false;
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        bool estimate = *outcome_caveat(trial, figures[i].key);
        marked |= estimate;
        printf("%9s%c", number_text(json_number_in(trial, figures[i].key)).text,
               estimate ? '*' : ' ');
    }
    print_notes(trial);
    putchar('\n');
    return marked;
}

static void print_table(const json_t *trials)
{
    setlocale(LC_CTYPE, "C.UTF-8"); /* logs hold UTF-8, whatever the user's locale */
    int widths[COUNT_OF(words)];
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        int width = columns_of(words[i].heading);
        for (size_t t = 0; t < json_array_size(trials); t++) {
            int length = columns_of(json_text(json_array_get(trials, t), words[i].key));
            width = length > width ? length : width;
        }
        widths[i] = width;
        printf("%-*s  %s", widths[i], words[i].heading, i == 0 ? "started           " : "");
    }
    printf("%-9s", "plant");
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        printf("%9s ", figures[i].heading);
    puts(" notes");
    bool marked = false;
    for (size_t t = 0; t < json_array_size(trials); t++)
        marked |= print_trial(json_array_get(trials, t), widths);
    if (marked)
        puts("* an estimate, or tilt from the joints");
}

static json_t *limited(json_t *trials, const struct own *own)
{
    size_t count = json_array_size(trials);
    if (own->limit == 0 || own->limit >= count)
        return json_incref(trials);
    json_t *kept = json_array();
    for (size_t i = 0; i < own->limit; i++)
        json_array_append(kept, json_array_get(trials, own->sort ? i : count - own->limit + i));
    return kept;
}

static int run(int argc, char **argv)
{
    struct own own = {0};
    struct cli_options options = cli_parse(&syntax, argc, argv, &own);
    bool filtered = own.filters.conditions != NULL;
    struct error error;
    /* Left to the exit: freeing thousands of summaries takes half as long as reading them. */
    static json_t *volatile all;
    all = cli_trials(&options, &own.filters, &error);
    if (!all || (own.sort && !trials_sort(all, own.sort, &error)))
        return cli_fail(&options, &error);
    json_t *trials = limited(all, &own);
    if (options.json)
        cli_print_json(json_pack("{s:O}", "trials", trials));
    else if (json_array_size(trials) > 0)
        print_table(trials);
    else
        puts(filtered ? "No trial matches." : "No trials yet. \"spillrig sim sweep\" makes one.");
    json_decref(trials);
    return STATUS_PASS;
}

const struct cli_command list_command = {"list", "List, filter and sort trials", run};
