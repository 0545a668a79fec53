/*
 * A program's command line: its table of options, and how it ends. A process runs one command, so
 * there is one `cli`, and the first error ends the process.
 */
#pragma once

#include "base/text.h"
#include "settings/settings.h"
#include "trial/rehearse.h"

/* One option, and the one place where its value goes. */
struct cli_option {
    const char *name;
    const char *value; /* as in the help, such as "FILE"; NULL for a flag. "a|b" allows those */
    const char *help;
    bool *flag;
    const char **text;
    int *count;    /* with `text`: that is a list of up to `most`, and the option may be repeated */
    long *integer; /* from `least` to `most`; for "a|b", the index of the one chosen */
    long least, most;
    const char *bare; /* if given, the value may be left out, and is then this */
    char letter;      /* of its short form, if it has one */
    bool output;      /* `text` names a file to write, or is "-" for standard output */
    unsigned group;   /* of a common option */
};

#define CLI_OPTIONS(...) ((const struct cli_option[]){__VA_ARGS__, {0}})
#define CLI_LIST(array, used) .text = (array), .count = &(used), .most = COUNT_OF(array)

/* The groups of common options that a command may take. cli.c lists them. */
enum {
    CLI_JSON = 1 << 0,
    CLI_RIG = 1 << 1,
    CLI_OVERRIDES = 1 << 2,
    CLI_SOCKET = 1 << 3,
    CLI_TRIALS = 1 << 4,
    CLI_SEED = 1 << 5,
    CLI_JUNIT = 1 << 6,
    CLI_PERMISSIONS = 1 << 7,
    CLI_FILTERS = 1 << 8,
    CLI_BY = 1 << 9,
    CLI_LOG = 1 << 10,
    CLI_CONTROLLER = 1 << 11,
    CLI_ROUTINE = 1 << 12,
    CLI_FROM = 1 << 13,
};

struct cli_command {
    const char *name;
    const char *summary;   /* one line, for the list of commands */
    const char *arguments; /* as in the usage line, which sets how many: "A", "[A]", "[A...]" */
    const char *help;
    unsigned common;                  /* CLI_ flags */
    const struct cli_option *options; /* its own, or NULL */
    void (*run)(void);
};

extern struct cli {
    const char *command; /* its name */
    char **arguments;    /* what is left when the options are taken out */
    int argument_count;

    /* The common options. Text that was not given is NULL. */
    struct settings_sources sources; /* `profile` is the argument, if that is called PROFILE */
    const char *socket, *trials, *junit_path, *out, *controller, *from;
    const char *conditions[192], *by[8]; /* "--tag a" gives the condition "tag=a" */
    int condition_count, by_count;
    long seed, offline;
    struct permissions permissions;
    bool json;

    FILE *text;          /* for people: stderr if a file takes stdout, and nowhere with --json */
    json_t *result;      /* the one object that --json prints at the end */
    struct junit *junit; /* written at the end, or NULL */
    enum status status;  /* to end in anything but 0, yet with no error */
    struct error error;
} cli;

/* Parses the command line, runs the command, and gives the exit status. */
int cli_main(const struct cli_command *command, int argc, char **argv);

/* Ends the process with cli.error. Any result so far is printed too. */
_Noreturn void cli_fail(void);

/* For a call that was given &cli.error. */
static inline void check(bool succeeded)
{
    if (!succeeded)
        cli_fail();
}

/* Ends the process with this message, unless the user's input meets the condition. */
#define REQUIRE(condition, ...)                                                                    \
    check((condition) || FAIL(&cli.error, STATUS_BAD_INPUT, __VA_ARGS__))
