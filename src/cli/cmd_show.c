/* spillrig show: one trial's verdict and figures, once its whole log has been checked. */
#include "cli/command.h"
#include "log/log_reader.h"
#include "log/notes.h"
#include "log/signals.h"

static bool of_settings, of_signals;

static void show_signals(const struct topic *topic)
{
    struct table *table = TABLE("", "");
    for (const struct field *field = topic->fields; field < topic->fields + topic->count; field++) {
        const struct signal *known = signal_named(field->name);
        json_append_to(cli.result, "signals", json_string(field->name));
        table_cell(table, "%s", field->name);
        table_cell(table, "%s", known && known->help ? known->help : "");
    }
    table_print(table, cli.text, 0);
}

/* What a damaged log still holds is shown too, with the damage. */
static void show_summary(struct log_reader *reader, const char *path)
{
    add_result(log_summary(reader));
    if (!notes_join(cli.result, path, &cli.error))
        fprintf(stderr, "%s\n", cli.error.text);
    const bool sound = log_sound(reader, &cli.error);
    add_result(json_pack("{s:s?}", "damage", sound ? NULL : cli.error.text));
    outcome_print(cli.text, cli.result);
    say("  started %s by spillrig %s\n", json_text(cli.result, "started"),
        json_text(cli.result, "version"));
    notes_print(cli.text, cli.result);
    check(sound);
}

static void run(void)
{
    const char *path = log_of(cli.argument_count ? cli.arguments[0] : "last");
    struct log_reader *reader = log_open(path, &cli.error);
    check(reader && log_sound(reader, &cli.error));
    if (of_settings) {
        add_result(json_pack("{s:o}", "settings", json_printable(log_settings(reader))));
        say("%s", log_settings(reader));
    } else if (of_signals) {
        show_signals(log_topic(reader, "signals"));
    } else {
        show_summary(reader, path);
    }
    log_close(reader);
}

const struct cli_command show_command = {
    "show",
    "Show one trial, and check its log",
    .arguments = "[TRIAL]",
    .help = "Shows a trial and checks its log for damage. TRIAL is a log, an id or part of one, "
            "last (the default) or last~1.",
    .common = CLI_JSON | CLI_TRIALS,
    .options = CLI_OPTIONS(
        {"settings", NULL, "Print its resolved settings as YAML instead", .flag = &of_settings},
        {"signals", NULL, "List its signals instead", .flag = &of_signals}),
    .run = run,
};
