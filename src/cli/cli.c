#include "cli/cli.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "cli/outputs.h"
#include "daemon/client.h"
#include "log/outcome.h"
#include "study/compare/junit.h"

enum {
    KEY_JSON = 1000,
    KEY_RIG,
    KEY_SET,
    KEY_WITH,
    KEY_SOCKET,
    KEY_TRIALS,
    KEY_SEED,
    KEY_JUNIT,
    KEY_SPILL,
    KEY_FAULTS
};
enum { OPTIONS_MAX = 48 };

static const struct {
    unsigned group;
    struct argp_option option;
} common_options[] = {
    {CLI_JSON, {"json", KEY_JSON, NULL, 0, "Print one JSON object", 0}},
    {CLI_RIG,
     {"rig", KEY_RIG, "RIG", 0, "A rig file, or so101 (the default), wx250, modbus-arm, ideal", 0}},
    {CLI_OVERRIDES, {"set", KEY_SET, "KEY=VALUE", 0, "Override a profile or rig key", 0}},
    {CLI_OVERRIDES, {"with", KEY_WITH, "FILE", 0, "Lay a file of settings on top", 0}},
    {CLI_SOCKET, {"socket", KEY_SOCKET, "PATH", 0, "The daemon's socket (or $SPILLRIG_SOCKET)", 0}},
    {CLI_TRIALS,
     {"trials", KEY_TRIALS, "DIR", 0,
      "Folder of trial logs (or $SPILLRIG_TRIALS; default ./trials)", 0}},
    {CLI_SEED,
     {"seed", KEY_SEED, "N", 0, "Draws the simulated plant and its noise (default 1)", 0}},
    {CLI_JUNIT, {"junit", KEY_JUNIT, "F.xml", 0, "Also write a JUnit report, for CI", 0}},
    {CLI_PERMISSIONS,
     {"allow-spill", KEY_SPILL, NULL, 0, "Run on a real rig even if it spills in rehearsal", 0}},
    {CLI_PERMISSIONS,
     {"allow-faults", KEY_FAULTS, NULL, 0, "Let the profile inject faults into a real rig", 0}},
};

struct parse {
    const struct cli_syntax *syntax;
    struct cli_options options;
    void *own;
    const char *csv, *report; /* if the command has those options */
};

long long cli_integer(struct argp_state *state, const char *option, const char *value,
                      long long least, long long most)
{
    char *end = NULL;
    errno = 0;
    long long number = strtoll(value, &end, 10);
    if (errno || end == value || *end || number < least || number > most)
        argp_error(state, "%s takes a whole number from %lld to %lld", option, least, most);
    return number;
}

size_t cli_choice(struct argp_state *state, const char *option, const char *value,
                  const char *const *names, size_t count)
{
    char all[256] = "";
    for (size_t i = 0; i < count; i++) {
        if (strcasecmp(value, names[i]) == 0)
            return i;
        snprintf(all + strlen(all), sizeof all - strlen(all), "%s%s", i ? ", " : "", names[i]);
    }
    argp_error(state, "%s takes one of: %s", option, all);
    return 0;
}

static void add_override(struct argp_state *state, const char **list, int *count, const char *value)
{
    if (*count == OVERRIDES_MAX)
        argp_error(state, "more than %d overrides; put them in one --with file", OVERRIDES_MAX);
    else
        list[(*count)++] = value;
}

static void check_arguments(const struct parse *parse, struct argp_state *state)
{
    if (parse->options.argument_count < parse->syntax->least)
        argp_error(state, "expected %s", parse->syntax->arguments);
    if (parse->options.argument_count > parse->syntax->most)
        argp_error(state, "too many arguments");
}

static void take_common(struct cli_options *options, int key, const char *value,
                        struct argp_state *state)
{
    struct settings_sources *sources = &options->sources;
    const char **texts[] = {[KEY_RIG - KEY_JSON] = &sources->rig,
                            [KEY_SOCKET - KEY_JSON] = &options->socket,
                            [KEY_TRIALS - KEY_JSON] = &options->trials,
                            [KEY_JUNIT - KEY_JSON] = &options->junit};
    if (key == KEY_JSON)
        options->json = true;
    else if (key == KEY_SPILL)
        options->permissions.spill = true;
    else if (key == KEY_FAULTS)
        options->permissions.faults = true;
    else if (key == KEY_SET)
        add_override(state, sources->set, &sources->set_count, value);
    else if (key == KEY_WITH)
        add_override(state, sources->with, &sources->with_count, value);
    else if (key == KEY_SEED)
        options->seed = cli_integer(state, "--seed", value, 0, LLONG_MAX);
    else
        *texts[key - KEY_JSON] = value;
}

static void take_own(struct parse *parse, int key, char *value, struct argp_state *state)
{
    for (const struct argp_option *option = parse->syntax->options; option->name; option++) {
        if (option->key == key && strcmp(option->name, "csv") == 0)
            parse->csv = value;
        if (option->key == key && strcmp(option->name, "report") == 0)
            parse->report = value;
    }
    parse->syntax->take(parse->own, key, value, state);
}

static void check_outputs(const struct parse *parse)
{
    const struct cli_options *options = &parse->options;
    const char *usage = parse->syntax->arguments;
    const char *profile =
        options->argument_count > 0 && strcmp(usage, "PROFILE") == 0 ? options->arguments[0] : NULL;
    const char *const outputs[] = {parse->csv, parse->report, options->junit};
    struct error error;
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        if (!output_is_free(outputs[i], options, profile, &error))
            exit(cli_fail(options, &error));
}

static error_t take(int key, char *value, struct argp_state *state)
{
    struct parse *parse = state->input;
    if (key == ARGP_KEY_ARGS) {
        parse->options.arguments = state->argv + state->next;
        parse->options.argument_count = state->argc - state->next;
    } else if (key == ARGP_KEY_END) {
        check_arguments(parse, state);
    } else if (key >= KEY_JSON && key <= KEY_FAULTS) {
        take_common(&parse->options, key, value, state);
    } else if (key > 0 && key < KEY_JSON) {
        take_own(parse, key, value, state);
    } else {
        return ARGP_ERR_UNKNOWN;
    }
    return 0;
}

struct cli_options cli_parse(const struct cli_syntax *syntax, int argc, char **argv, void *own)
{
    struct argp_option all[OPTIONS_MAX] = {0};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(common_options); i++)
        if (syntax->common & common_options[i].group)
            all[count++] = common_options[i].option;
    for (const struct argp_option *option = syntax->options; option && option->name; option++)
        all[count++] = *option;

    const char *trials = getenv("SPILLRIG_TRIALS");
    struct parse parse = {
        syntax, {.trials = trials && *trials ? trials : "trials", .seed = 1}, own, NULL, NULL};
    struct argp argp = {all, take, syntax->arguments, syntax->help, NULL, NULL, NULL};
    argp_err_exit_status = STATUS_BAD_INPUT;
    argp_parse(&argp, argc, argv, 0, NULL, &parse);
    check_outputs(&parse);
    return parse.options;
}

int cli_fail(const struct cli_options *options, const struct error *error)
{
    fprintf(stderr, "%s\n", error->text);
    if (options->json)
        cli_print_json(json_pack("{s:s}", "error", error->text));
    return (int)error->status;
}

void cli_print_json(json_t *object)
{
    json_dumpf(object, stdout, JSON_REAL_PRECISION(12));
    putchar('\n');
    json_decref(object);
}

int cli_run_trial(const struct cli_options *options, const void *own,
                  json_t *(*trial)(const struct cli_options *, const void *own, struct error *))
{
    struct error error, unwritten;
    struct junit *junit = options->junit ? junit_open(options->junit, &error) : NULL;
    json_t *outcome = junit || !options->junit ? trial(options, own, &error) : NULL;
    if (outcome)
        junit_add(junit, NULL, outcome);
    bool written = junit_close(junit, &unwritten);
    if (!outcome)
        return cli_fail(options, &error);
    enum status status = client_verdict(outcome);
    if (options->json)
        cli_print_json(json_incref(outcome));
    else
        outcome_print(stdout, outcome);
    json_decref(outcome);
    if (!written)
        fprintf(stderr, "%s\n", unwritten.text);
    return (int)(written ? status : unwritten.status);
}
