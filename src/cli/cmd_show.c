/* spillrig show: one trial's verdict and figures, once its whole log has been checked. */
#include <stdlib.h>

#include "base/table.h"
#include "base/text.h"
#include "cli/cli.h"
#include "log/log_reader.h"
#include "log/notes.h"
#include "log/outcome.h"
#include "log/signals.h"
#include "study/compare/catalogue.h"

static struct {
    bool settings, signals;
} given;

static void show_signals(const struct topic *topic, bool as_json)
{
    json_t *names = json_array();
    struct table *table = TABLE("", "");
    for (const struct field *field = topic->fields; field < topic->fields + topic->count; field++) {
        const struct signal *known = signal_named(field->name);
        json_array_append_new(names, json_string(field->name));
        if (as_json)
            continue;
        table_cell(table, "%s", field->name);
        table_cell(table, "%s", known && known->help ? known->help : "");
    }
    table_print(table, stdout, 0);
    if (as_json)
        cli_print_json(json_pack("{s:O}", "signals", names));
    json_decref(names);
}

static void show_settings(const char *settings, bool as_json)
{
    json_t *text = json_printable(settings);
    if (as_json)
        cli_print_json(json_pack("{s:O}", "settings", text));
    else
        fputs(json_string_value(text), stdout);
    json_decref(text);
}

static void print_summary(const json_t *summary)
{
    outcome_print(stdout, summary);
    fputs("  started ", stdout);
    text_print(stdout, json_text(summary, "started"));
    fputs(" by spillrig ", stdout);
    text_print(stdout, json_text(summary, "version"));
    putchar('\n');
    notes_print(stdout, summary);
}

/* What a damaged log still holds is shown too, with the damage. */
static bool show_summary(struct log_reader *reader, const char *path, bool as_json,
                         struct error *error)
{
    json_t *summary = log_summary(reader);
    if (!notes_join(summary, path, error))
        fprintf(stderr, "%s\n", error->text);
    bool sound = log_sound(reader, error);
    json_object_set_new(summary, "damage", sound ? json_null() : json_printable(error->text));
    if (as_json)
        cli_print_json(json_incref(summary));
    else
        print_summary(summary);
    json_decref(summary);
    return sound;
}

static bool run(struct cli_options *options, struct error *error)
{
    char *path = trial_find(options->trials,
                            options->argument_count ? options->arguments[0] : "last", error);
    struct log_reader *reader = path ? log_open(path, error) : NULL;
    bool shown = reader && log_sound(reader, error);
    if (shown && given.settings)
        show_settings(log_settings(reader), options->json);
    else if (shown && given.signals)
        show_signals(log_topic(reader, "signals"), options->json);
    else if (shown)
        shown = show_summary(reader, path, options->json, error);
    log_close(reader);
    free(path);
    return shown;
}

const struct cli_command show_command = {
    "show",
    "Show one trial, and check its log",
    .arguments = "[TRIAL]",
    .help = "Shows a trial and checks its log for damage. TRIAL is a log, an id or part of one, "
            "last (the default) or last~1.",
    .common = CLI_JSON | CLI_TRIALS,
    .options = CLI_OPTIONS(
        {"settings", NULL, "Print its resolved settings as YAML instead", .flag = &given.settings},
        {"signals", NULL, "List its signals instead", .flag = &given.signals}),
    .run = run,
};
