/* spillrig keys: the reference for settings files, and their schema. */
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "log/signals.h"
#include "settings/experiment.h"
#include "settings/table/table.h"

static struct {
    bool markdown;
    const char *schema, *profile;
} given;

static void print_schema(bool of_pendulum)
{
    json_t *schema = of_pendulum ? schema_of(experiment_keys, "spillrig pendulum experiment")
                                 : schema_of(settings_keys(), "spillrig profile or rig");
    json_dumpf(schema, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    putchar('\n');
    json_decref(schema);
}

/* A row with no help of its own goes with the one above. */
static void print_signals(void)
{
    puts(
        "\n## Signals\n\nEach is logged at every tick, after `t_s`. `q1` stands for each joint.\n\n"
        "| Signal | Is |\n|---|---|");
    for (size_t i = 0; i < signal_count;) {
        const struct signal *first = &signals[i];
        printf("| `%s`", first->field.name);
        while (++i < signal_count && !signals[i].help)
            if (!signals[i].field.joint)
                printf(", `%s`", signals[i].field.name);
        printf(" | %s |\n", first->help);
    }
}

static bool print_values(const struct cli_options *options, const char *word, struct error *error)
{
    struct settings settings;
    if (!settings_load(&settings, &options->sources, error))
        return false;
    char *text = settings_text(&settings);
    for (char *rest = text; rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        if (strcasestr(line, word))
            puts(line);
    }
    free(text);
    settings_free(&settings);
    return true;
}

static bool run(struct cli_options *options, struct error *error)
{
    const struct settings_sources *sources = &options->sources;
    const char *word = options->argument_count ? options->arguments[0] : "";
    options->sources.profile = given.profile;
    if (given.schema && *given.schema && strcmp(given.schema, "pendulum") != 0)
        return FAIL(error, STATUS_BAD_INPUT, "Write --schema or --schema=pendulum.");
    if (given.schema) {
        print_schema(strcmp(given.schema, "pendulum") == 0);
    } else if (given.markdown) {
        reference_page(stdout);
        print_signals();
    } else if (sources->rig || sources->profile || sources->set_count || sources->with_count) {
        return print_values(options, word, error);
    } else if (!reference_search(stdout, word)) {
        return FAIL(error, STATUS_BAD_INPUT,
                    "No key mentions that. \"spillrig keys\" lists them all.");
    }
    return true;
}

const struct cli_command keys_command = {
    "keys",
    "Look up the keys of profiles and rigs",
    .arguments = "[WORD]",
    .help =
        "Lists the keys of profiles, rigs and pendulum experiments, or those that mention WORD. "
        "With --rig, --profile, --set or --with it prints their values instead, as a settings "
        "file that needs no other.",
    .common = CLI_RIG | CLI_OVERRIDES,
    .options = CLI_OPTIONS(
        {"profile", "PROFILE", "A profile's file, or an example's name", .text = &given.profile},
        {"markdown", NULL, "Print the reference page", .flag = &given.markdown},
        {"schema", "pendulum",
         "Print the JSON Schema of profiles and rigs, or of pendulum experiments",
         .text = &given.schema, .bare = ""}),
    .run = run,
};
