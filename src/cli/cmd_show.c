/* spillrig show: one trial's verdict and figures, once its whole log has been checked. */
#include <stdlib.h>

#include "base/text.h"
#include "cli/cli.h"
#include "log/log_reader.h"
#include "log/notes.h"
#include "log/outcome.h"
#include "log/signals.h"
#include "study/compare/catalogue.h"

enum { KEY_SETTINGS = 256, KEY_SIGNALS };

static void take(void *view, int key, char *value, struct argp_state *state)
{
    (void)value, (void)state;
    *(int *)view = key;
}

static const struct argp_option own_options[] = {
    {"settings", KEY_SETTINGS, NULL, 0, "Print its resolved settings as YAML instead", 0},
    {"signals", KEY_SIGNALS, NULL, 0, "List its signals instead", 0},
    {0},
};

static const struct cli_syntax syntax = {
    .arguments = "[TRIAL]",
    .help = "Shows a trial and checks its log for damage. TRIAL is a log, an id or part of one, "
            "last (the default) or last~1.",
    .most = 1,
    .common = CLI_JSON | CLI_TRIALS,
    .options = own_options,
    .take = take,
};

static void show_signals(const struct topic *topic, bool as_json)
{
    json_t *names = json_array();
    for (size_t i = 0; i < topic->count; i++) {
        const char *name = topic->fields[i].name;
        const struct signal *known = signal_named(name);
        json_array_append_new(names, json_string(name));
        if (!as_json && known && known->help)
            printf("%-22s %s\n", name, known->help);
        else if (!as_json)
            puts(name);
    }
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
static int show_summary(struct log_reader *reader, const char *path, bool as_json)
{
    struct error error;
    json_t *summary = log_summary(reader);
    if (!notes_join(summary, path, &error))
        fprintf(stderr, "%s\n", error.text);
    bool sound = log_sound(reader, &error);
    json_object_set_new(summary, "damage", sound ? json_null() : json_printable(error.text));
    if (as_json)
        cli_print_json(json_incref(summary));
    else
        print_summary(summary);
    json_decref(summary);
    fflush(stdout);
    return sound ? STATUS_PASS : cli_fail(&(struct cli_options){0}, &error);
}

static int run(int argc, char **argv)
{
    int view = 0, status = STATUS_PASS;
    struct cli_options options = cli_parse(&syntax, argc, argv, &view);
    struct error error;
    char *path =
        trial_find(options.trials, options.argument_count ? options.arguments[0] : "last", &error);
    struct log_reader *reader = path ? log_open(path, &error) : NULL;
    if (!reader || (view && !log_sound(reader, &error)))
        status = cli_fail(&options, &error);
    else if (view == KEY_SETTINGS)
        show_settings(log_settings(reader), options.json);
    else if (view == KEY_SIGNALS)
        show_signals(log_topic(reader, "signals"), options.json);
    else
        status = show_summary(reader, path, options.json);
    log_close(reader);
    free(path);
    return status;
}

const struct cli_command show_command = {"show", "Show one trial, and check its log", run};
