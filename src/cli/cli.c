#include "cli/cli.h"

#include <argp.h>
#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "cli/command.h"
#include "report/junit.h"

enum { OPTIONS_MAX = 48, FIRST_KEY = 256 /* past every letter */ };

struct cli cli = {.seed = 1};

#define CONDITION CLI_LIST(cli.conditions, cli.condition_count)

static const struct cli_option common_options[] = {
    {"json", NULL, "Print one JSON object", .flag = &cli.json, .group = CLI_JSON},
    {"rig", "RIG", "A rig file, or a built-in rig such as so101 (the default), ur5e or ideal",
     .text = &cli.sources.rig, .group = CLI_RIG},
    {"set", "KEY=VALUE", "Override a profile or rig key",
     CLI_LIST(cli.sources.set, cli.sources.set_count), .group = CLI_OVERRIDES},
    {"with", "FILE", "Lay a file of settings on top",
     CLI_LIST(cli.sources.with, cli.sources.with_count), .group = CLI_OVERRIDES},
    {"socket", "PATH", "The daemon's socket (or $SPILLRIG_SOCKET)", .text = &cli.socket,
     .group = CLI_SOCKET},
    {"trials", "DIR", "Folder of trial logs (or $SPILLRIG_TRIALS; default ./trials)",
     .text = &cli.trials, .group = CLI_TRIALS},
    {"seed", "N", "Draws the simulated plant and its noise (default 1)", .integer = &cli.seed,
     .most = LONG_MAX, .group = CLI_SEED},
    {"junit", "F.xml", "Also write a JUnit report, for CI", .text = &cli.junit_path, .output = true,
     .group = CLI_JUNIT},
    {"allow-spill", NULL, "Run on a real rig even if it spills in rehearsal",
     .flag = &cli.permissions.spill, .group = CLI_PERMISSIONS},
    {"allow-faults", NULL, "Let the profile inject faults into a real rig",
     .flag = &cli.permissions.faults, .group = CLI_PERMISSIONS},
    {"tag", "TAG", "Only trials with this tag", CONDITION, .group = CLI_FILTERS},
    {"profile", "NAME", "Only trials of this profile", CONDITION, .group = CLI_FILTERS},
    {"strategy", "NAME", "Only trials with this strategy", CONDITION, .group = CLI_FILTERS},
    {"plant", "NAME", "Only trials on sim, emulated or hardware", CONDITION, .group = CLI_FILTERS},
    {"verdict", "WORD", "Only trials that are pass, fail or aborted", CONDITION,
     .group = CLI_FILTERS},
    {"where", "CONDITION",
     "Only trials with a figure or setting as in 'peak_wave_mm>5' or rig=ideal", CONDITION,
     .group = CLI_FILTERS},
    {"by", "KEY", "Group trials by \"tag\" or by a setting, such as strategy; may be repeated",
     CLI_LIST(cli.by, cli.by_count), .group = CLI_BY},
    {"out", "F.ulg", "The log's file, in place of a new one in the trials folder", .text = &cli.out,
     .group = CLI_LOG},
    {"controller", "F.so", "Your own controller gives the joints' goals", .text = &cli.controller,
     .group = CLI_CONTROLLER},
    {"plant", "daemon|sim",
     "Run on the daemon's rig (the default), or offline on the simulated plant",
     .integer = &cli.offline, .group = CLI_ROUTINE},
    {"out", "FILE", "Where to write the settings; a file that exists is kept", .text = &cli.out,
     .group = CLI_ROUTINE},
    {"from", "SOURCE", "Move nothing, and work from what was recorded", .text = &cli.from,
     .group = CLI_FROM},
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
    else if (option->text == cli.conditions && strcmp(option->name, "where") != 0)
        cli.conditions[cli.condition_count++] = file_format("%s=%s", option->name, value);
    else
        option->text[option->count ? (*option->count)++ : 0] = value;
    return 0;
}

static void check_arguments(const char *usage, const char *program)
{
    REQUIRE(cli.argument_count > 0 || !*usage || *usage == '[', "%s: expected %s. See --help.",
            program, usage);
    REQUIRE(cli.argument_count <= (*usage != '\0') || strstr(usage, "..."),
            "%s: too many arguments. See --help.", program);
    if (cli.argument_count > 0 && strstr(usage, "PROFILE"))
        cli.sources.profile = cli.arguments[0];
    /* `sweep --trials 5` is a count, so elsewhere a bare number is hardly meant as a new folder. */
    REQUIRE(cli.trials[strspn(cli.trials, "0123456789")] || access(cli.trials, F_OK) == 0,
            "--trials names the folder of logs here. For %s trials, run \"spillrig sweep "
            "PROFILE --trials %s\"; for a folder of that name, write ./%s.",
            cli.trials, cli.trials, cli.trials);
}

/* Prints help or a usage error, and exits, where the options ask for or deserve it. */
static void parse(const struct cli_command *command, int argc, char **argv)
{
    struct parser parser = {0};
    for (size_t i = 0; i < COUNT_OF(common_options); i++)
        if (command->common & common_options[i].group)
            add_option(&parser, &common_options[i]);
    for (const struct cli_option *option = command->options; option && option->name; option++)
        add_option(&parser, option);
    cli.trials = trial_folder();
    cli.command = command->name;

    struct argp argp = {parser.rows, take, command->arguments, .doc = command->help};
    int first = argc;
    argp_err_exit_status = STATUS_BAD_INPUT;
    argp_parse(&argp, argc, argv, 0, &first, &parser);
    cli.arguments = argv + first;
    cli.argument_count = argc - first;
    cli.text = cli.json ? allocated(fopen("/dev/null", "we")) : stdout;
    check_arguments(command->arguments ? command->arguments : "", argv[0]);
    for (int i = 0; i < parser.count; i++)
        if (parser.options[i]->output && *parser.options[i]->text)
            claim_output(*parser.options[i]->text);
}

static bool write_results(struct error *error)
{
    if (cli.json) {
        json_dumpf(cli.result, stdout, JSON_REAL_PRECISION(12));
        putchar('\n');
    }
    return junit_close(cli.junit, error) && output_close(stdout, "standard output", error);
}

void cli_fail(void)
{
    json_object_set_new(cli.result, "error", json_string(cli.error.text));
    write_results(&(struct error){0});
    fflush(NULL);
    fprintf(stderr, "%s\n", cli.error.text);
    _exit((int)cli.error.status);
}

int cli_main(const struct cli_command *command, int argc, char **argv)
{
    cli.result = json_object();
    parse(command, argc, argv);
    cli.junit = cli.junit_path ? junit_open(cli.junit_path, &cli.error) : NULL;
    check(cli.junit || !cli.junit_path);
    command->run();
    if (write_results(&cli.error))
        return (int)cli.status;
    fprintf(stderr, "%s\n", cli.error.text);
    return (int)cli.error.status;
}
