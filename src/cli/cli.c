#include "cli/cli.h"

#include <argp.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/outputs.h"
#include "daemon/client.h"
#include "log/outcome.h"
#include "log/output.h"
#include "report/junit.h"
#include "study/compare/catalogue.h"

enum { OPTIONS_MAX = 48, FIRST_KEY = 256 /* past every letter */ };

static struct cli_options common = {.seed = 1};

#define OVERRIDES(list)                                                                            \
    .text = common.sources.list, .count = &common.sources.list##_count, .most = OVERRIDES_MAX
#define FILTER(kind)                                                                               \
    .text = common.filters[kind].values, .count = &common.filters[kind].count, .most = FILTERS_MAX

static const struct {
    unsigned group;
    struct cli_option option;
} common_options[] = {
    {CLI_JSON, {"json", NULL, "Print one JSON object", .flag = &common.json}},
    {CLI_RIG,
     {"rig", "RIG", "A rig file, or a built-in rig such as so101 (the default), ur5e or ideal",
      .text = &common.sources.rig}},
    {CLI_OVERRIDES, {"set", "KEY=VALUE", "Override a profile or rig key", OVERRIDES(set)}},
    {CLI_OVERRIDES, {"with", "FILE", "Lay a file of settings on top", OVERRIDES(with)}},
    {CLI_SOCKET,
     {"socket", "PATH", "The daemon's socket (or $SPILLRIG_SOCKET)", .text = &common.socket}},
    {CLI_TRIALS,
     {"trials", "DIR", "Folder of trial logs (or $SPILLRIG_TRIALS; default ./trials)",
      .text = &common.trials}},
    {CLI_SEED,
     {"seed", "N", "Draws the simulated plant and its noise (default 1)", .integer = &common.seed,
      .most = LONG_MAX}},
    {CLI_JUNIT, {"junit", "F.xml", "Also write a JUnit report, for CI", .text = &common.junit}},
    {CLI_PERMISSIONS,
     {"allow-spill", NULL, "Run on a real rig even if it spills in rehearsal",
      .flag = &common.permissions.spill}},
    {CLI_PERMISSIONS,
     {"allow-faults", NULL, "Let the profile inject faults into a real rig",
      .flag = &common.permissions.faults}},
    {CLI_FILTERS, {"tag", "TAG", "Only trials with this tag", FILTER(0)}},
    {CLI_FILTERS, {"profile", "NAME", "Only trials of this profile", FILTER(1)}},
    {CLI_FILTERS, {"strategy", "NAME", "Only trials with this strategy", FILTER(2)}},
    {CLI_FILTERS, {"plant", "NAME", "Only trials on sim, emulated or hardware", FILTER(3)}},
    {CLI_FILTERS, {"verdict", "WORD", "Only trials that are pass, fail or aborted", FILTER(4)}},
    {CLI_FILTERS,
     {"where", "CONDITION",
      "Only trials with a figure or setting as in 'peak_wave_mm>5' or rig=ideal", FILTER(5)}},
};

/* Every option of one command, and the same as argp wants them. */
struct parser {
    const struct cli_option *options[OPTIONS_MAX];
    struct argp_option rows[OPTIONS_MAX + 1];
    int count;
};

static void add_option(struct parser *parser, const struct cli_option *option)
{
    parser->rows[parser->count] = (struct argp_option){
        option->name,  option->letter ? option->letter : FIRST_KEY + parser->count,
        option->value, option->bare ? OPTION_ARG_OPTIONAL : 0,
        option->help,  0};
    parser->options[parser->count++] = option;
}

static long choice_of(const struct cli_option *option, const char *value, struct argp_state *state)
{
    long index = 0;
    for (const char *choice = option->value; *choice; index++) {
        size_t length = strcspn(choice, "|");
        if (strlen(value) == length && strncasecmp(value, choice, length) == 0)
            return index;
        choice += length + (choice[length] == '|');
    }
    argp_error(state, "--%s takes one of %s", option->name, option->value);
    return 0;
}

static long integer_of(const struct cli_option *option, const char *value, struct argp_state *state)
{
    char *end = NULL;
    errno = 0;
    long number = strtol(value, &end, 10);
    if (errno || end == value || *end || number < option->least || number > option->most)
        argp_error(state, "--%s takes a whole number from %ld to %ld", option->name, option->least,
                   option->most);
    return number;
}

static error_t take(int key, char *typed, struct argp_state *state)
{
    const struct parser *parser = state->input;
    int row = 0;
    while (row < parser->count && parser->rows[row].key != key)
        row++;
    if (row == parser->count)
        return ARGP_ERR_UNKNOWN;
    const struct cli_option *option = parser->options[row];
    const char *value = typed ? typed : option->bare;
    if (option->flag)
        *option->flag = true;
    else if (option->integer)
        *option->integer =
            (strchr(option->value, '|') ? choice_of : integer_of)(option, value, state);
    else if (option->count && *option->count == option->most)
        argp_error(state, "--%s may be given at most %ld times", option->name, option->most);
    else
        option->text[option->count ? (*option->count)++ : 0] = value;
    return 0;
}

static bool check_arguments(const char *usage, const char *program, struct error *error)
{
    if (common.argument_count == 0 && *usage && *usage != '[')
        return FAIL(error, STATUS_BAD_INPUT, "%s: expected %s. See --help.", program, usage);
    if (common.argument_count > (*usage != '\0') && !strstr(usage, "..."))
        return FAIL(error, STATUS_BAD_INPUT, "%s: too many arguments. See --help.", program);
    if (common.argument_count > 0 && strstr(usage, "PROFILE"))
        common.sources.profile = common.arguments[0];
    return true;
}

/* `sweep --trials 5` is a count, so elsewhere a bare number is hardly meant as a new folder. */
static bool check_folder(struct error *error)
{
    const char *folder = common.trials;
    return folder[strspn(folder, "0123456789")] || access(folder, F_OK) == 0 ||
           FAIL(error, STATUS_BAD_INPUT,
                "--trials names the folder of logs here. For %s trials, run \"spillrig sweep "
                "PROFILE --trials %s\"; for a folder of that name, write ./%s.",
                folder, folder, folder);
}

static bool check_outputs(const struct parser *parser, struct error *error)
{
    static const char *const outputs[] = {"csv", "report", "junit"};
    for (int i = 0; i < parser->count; i++)
        for (size_t kind = 0; kind < COUNT_OF(outputs); kind++)
            if (strcmp(parser->options[i]->name, outputs[kind]) == 0 &&
                !output_is_free(*parser->options[i]->text, &common, error))
                return false;
    return true;
}

/* Prints help or a usage error, and exits, where the options ask for or deserve it. */
static bool parse(const struct cli_command *command, int argc, char **argv, struct error *error)
{
    struct parser parser = {0};
    for (size_t i = 0; i < COUNT_OF(common_options); i++)
        if (command->common & common_options[i].group)
            add_option(&parser, &common_options[i].option);
    for (const struct cli_option *option = command->options; option && option->name; option++)
        add_option(&parser, option);
    common.trials = trial_folder();
    common.command = command->name;

    struct argp argp = {parser.rows, take, command->arguments, .doc = command->help};
    int first = argc;
    argp_err_exit_status = STATUS_BAD_INPUT;
    argp_parse(&argp, argc, argv, 0, &first, &parser);
    common.arguments = argv + first;
    common.argument_count = argc - first;
    return check_arguments(command->arguments ? command->arguments : "", argv[0], error) &&
           check_folder(error) && check_outputs(&parser, error);
}

int cli_main(const struct cli_command *command, int argc, char **argv)
{
    struct error error;
    if (parse(command, argc, argv, &error) && command->run(&common, &error) &&
        output_close(stdout, "standard output", &error))
        return (int)common.status;
    fflush(stdout);
    fprintf(stderr, "%s\n", error.text);
    if (common.json)
        cli_print_json(json_pack("{s:s}", "error", error.text));
    return (int)error.status;
}

void cli_print_json(json_t *object)
{
    json_dumpf(object, stdout, JSON_REAL_PRECISION(12));
    putchar('\n');
    json_decref(object);
    common.json = false; /* there is only ever one: a later error goes to stderr alone */
}

bool cli_run_trial(struct cli_options *options,
                   json_t *(*trial)(const struct cli_options *, struct error *),
                   struct error *error)
{
    struct junit *junit = options->junit ? junit_open(options->junit, error) : NULL;
    json_t *outcome = junit || !options->junit ? trial(options, error) : NULL;
    if (!outcome) {
        junit_close(junit, &(struct error){0});
        return false;
    }
    junit_add(junit, NULL, outcome);
    options->status = client_verdict(outcome);
    if (options->json)
        cli_print_json(json_incref(outcome));
    else
        outcome_print(stdout, outcome);
    json_decref(outcome);
    return junit_close(junit, error);
}
