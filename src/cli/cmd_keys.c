/* spillrig keys: the reference for settings files, and their schema. */
#include "cli/command.h"
#include "log/signals.h"
#include "settings/experiment.h"
#include "settings/table/table.h"

static bool markdown;
static const char *schema;

static void print_schema(void)
{
    REQUIRE(!*schema || strcmp(schema, "pendulum") == 0, "Write --schema or --schema=pendulum.");
    json_auto_t *json = *schema ? schema_of(experiment_keys, "spillrig pendulum experiment")
                                : schema_of(settings_keys(), "spillrig profile or rig");
    json_dumpf(json, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    putchar('\n');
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

static void run(void)
{
    const struct settings_sources *sources = &cli.sources;
    const char *word = cli.argument_count ? cli.arguments[0] : "";
    if (schema) {
        print_schema();
    } else if (markdown) {
        reference_page(stdout);
        print_signals();
    } else if (sources->rig || sources->profile || sources->set_count || sources->with_count) {
        AUTO_FREE char *text = settings_text(own_settings());
        for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
            if (*line && strcasestr(line, word))
                puts(line);
    } else {
        REQUIRE(reference_search(stdout, word),
                "No key mentions that. \"spillrig keys\" lists them all.");
    }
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
    .options =
        CLI_OPTIONS({"profile", "PROFILE", "A profile's file, or an example's name",
                     .text = &cli.sources.profile},
                    {"markdown", NULL, "Print the reference page", .flag = &markdown},
                    {"schema", "pendulum",
                     "Print the JSON Schema of profiles and rigs, or of pendulum experiments",
                     .text = &schema, .bare = ""}),
    .run = run,
};
