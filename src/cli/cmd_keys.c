/* spillrig keys: the reference for settings files, and their schema. */
#include <stdlib.h>
#include <string.h>

#include "cli/cli.h"
#include "settings/experiment.h"
#include "settings/reference.h"
#include "settings/schema.h"
#include "settings/sections.h"

enum { OPTION_MARKDOWN = 256, OPTION_SCHEMA, OPTION_PROFILE };

struct keys_options {
    bool markdown;
    const char *schema, *profile;
};

static void take(void *own, int key, char *value, struct argp_state *state)
{
    struct keys_options *options = own;
    if (key == OPTION_MARKDOWN)
        options->markdown = true;
    else if (key == OPTION_PROFILE)
        options->profile = value;
    else if (!value || strcmp(value, "pendulum") == 0)
        options->schema = value ? value : "settings";
    else
        argp_error(state, "write --schema or --schema=pendulum");
}

static const struct cli_syntax syntax = {
    .arguments = "[WORD]",
    .help =
        "Lists the keys of profiles, rigs and pendulum experiments, or those that mention WORD. "
        "With --rig, --profile, --set or --with it prints their values instead, as a settings "
        "file that needs no other.",
    .most = 1,
    .common = CLI_RIG | CLI_OVERRIDES,
    .options =
        (const struct argp_option[]){
            {"profile", OPTION_PROFILE, "PROFILE", 0, "A profile's file, or an example's name", 0},
            {"markdown", OPTION_MARKDOWN, NULL, 0, "Print the reference page", 0},
            {"schema", OPTION_SCHEMA, "pendulum", OPTION_ARG_OPTIONAL,
             "Print the JSON Schema of profiles and rigs, or of pendulum experiments", 0},
            {0}},
    .take = take,
};

static void print_schema(bool of_pendulum)
{
    struct key *keys = sections_join(settings_sections);
    json_t *schema = of_pendulum
                         ? schema_of(experiment_section.keys, "spillrig pendulum experiment")
                         : schema_of(keys, "spillrig profile or rig");
    json_dumpf(schema, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    putchar('\n');
    json_decref(schema);
    free(keys);
}

static int print_values(const struct cli_options *options, const char *word)
{
    struct settings settings;
    struct error error;
    if (!settings_load(&settings, &options->sources, &error))
        return cli_fail(options, &error);
    char *text = settings_text(&settings);
    for (char *rest = text; rest && *rest;) {
        const char *line = strsep(&rest, "\n");
        if (strcasestr(line, word))
            puts(line);
    }
    free(text);
    settings_free(&settings);
    return STATUS_PASS;
}

static int run(int argc, char **argv)
{
    struct keys_options own = {0};
    struct cli_options options = cli_parse(&syntax, argc, argv, &own);
    const struct settings_sources *sources = &options.sources;
    const char *word = options.argument_count ? options.arguments[0] : "";
    options.sources.profile = own.profile;
    if (own.schema) {
        print_schema(strcmp(own.schema, "pendulum") == 0);
    } else if (own.markdown) {
        reference_page(stdout);
    } else if (sources->rig || sources->profile || sources->set_count || sources->with_count) {
        return print_values(&options, word);
    } else if (!reference_search(stdout, word)) {
        fputs("No key mentions that. \"spillrig keys\" lists them all.\n", stderr);
        return STATUS_BAD_INPUT;
    }
    return STATUS_PASS;
}

const struct cli_command keys_command = {"keys", "Look up the keys of profiles and rigs", run};
