/* What every command shares: its row in the table, common options, and how it ends. */
#pragma once

#include <argp.h>
#include <jansson.h>

#include "settings/settings.h"
#include "trial/rehearse.h"

/* Each is defined in cmd_NAME.c, and listed in main.c. */
struct cli_command {
    const char *name;
    const char *summary;               /* one line, for the list of commands */
    int (*run)(int argc, char **argv); /* argv[0] is "spillrig NAME"; gives the exit status */
};

/* The groups of common options that a command may take. */
enum {
    CLI_JSON = 1,          /* --json */
    CLI_RIG = 2,           /* --rig */
    CLI_OVERRIDES = 4,     /* --set, --with */
    CLI_SOCKET = 8,        /* --socket */
    CLI_TRIALS = 16,       /* --trials DIR */
    CLI_SEED = 32,         /* --seed */
    CLI_JUNIT = 64,        /* --junit F.xml */
    CLI_PERMISSIONS = 128, /* --allow-spill, --allow-faults */
};

struct cli_options {
    bool json;
    struct settings_sources sources; /* the command sets `profile` */
    const char *socket;              /* or NULL */
    const char *trials;              /* --trials, else $SPILLRIG_TRIALS, else "trials" */
    uint64_t seed;
    const char *junit; /* or NULL */
    struct permissions permissions;
    char **arguments; /* what is left when the options are taken out */
    int argument_count;
};

struct cli_syntax {
    const char *arguments; /* as in the usage line, such as "PROFILE" */
    const char *help;
    int least, most;                   /* arguments */
    unsigned common;                   /* CLI_ flags */
    const struct argp_option *options; /* the command's own, or NULL; keys from 256 to 999 */
    /* Takes one of those. It refuses a value with argp_error(). */
    void (*take)(void *own, int key, char *value, struct argp_state *state);
};

/* Prints help or a usage error and exits where the command line asks for or deserves it. */
struct cli_options cli_parse(const struct cli_syntax *syntax, int argc, char **argv, void *own);

/* An option's value as a whole number within bounds, or a usage error. */
long long cli_integer(struct argp_state *state, const char *option, const char *value,
                      long long least, long long most);

/* Prints the error on stderr, and with --json as {"error": ...} on stdout. Gives its status. */
int cli_fail(const struct cli_options *options, const struct error *error);

/* Prints one object on one line of stdout, and releases it. */
void cli_print_json(json_t *object);

/* The index of an option's value among `names`, or a usage error. */
size_t cli_choice(struct argp_state *state, const char *option, const char *value,
                  const char *const *names, size_t count);

/*
 * Runs one trial, prints its outcome, writes the report that --junit asks for, and gives the exit
 * status. `trial` gives what outcome_json() does, or NULL if it was refused.
 */
int cli_run_trial(const struct cli_options *options, const void *own,
                  json_t *(*trial)(const struct cli_options *, const void *own, struct error *));
