/* What every command shares: its table of options, the common ones, and how it ends. */
#pragma once

#include <jansson.h>

#include "settings/settings.h"
#include "trial/rehearse.h"

/* One option, and the one place where its value goes. A table of them ends with {0}. */
struct cli_option {
    const char *name;
    const char
        *value; /* as in the help, such as "FILE"; NULL for a flag. "a|b" allows only those */
    const char *help;
    bool *flag;
    const char **text;
    int *count;    /* with `text`: that is a list of up to `most`, and the option may be repeated */
    long *integer; /* from `least` to `most`; for "a|b", the index of the one chosen */
    long least, most;
    const char *bare; /* if given, the value may be left out, and is then this */
    char letter;      /* of its short form, if it has one */
};

#define CLI_OPTIONS(...) ((const struct cli_option[]){__VA_ARGS__, {0}})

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
    CLI_FILTERS = 256,     /* --tag, --where and the like */
};

enum { FILTER_KINDS = 6, FILTERS_MAX = 32 };

struct cli_options {
    const char *command; /* its name */
    bool json;
    struct settings_sources sources; /* `profile` is the argument, if that is called PROFILE */
    const char *socket;              /* or NULL */
    const char *trials;              /* --trials, else $SPILLRIG_TRIALS, else "trials" */
    long seed;
    const char *junit; /* or NULL */
    struct permissions permissions;
    struct {
        const char *values[FILTERS_MAX];
        int count;
    } filters[FILTER_KINDS]; /* for cli_trials() */
    char **arguments;        /* what is left when the options are taken out */
    int argument_count;
    enum status status; /* the command sets it to end in anything but 0, yet with no error */
};

/* Each is defined in cmd_NAME.c, and listed in main.c. */
struct cli_command {
    const char *name;
    const char *summary;   /* one line, for the list of commands */
    const char *arguments; /* as in the usage line, which sets how many: "A", "[A]", "[A...]" */
    const char *help;
    unsigned common;                  /* CLI_ flags */
    const struct cli_option *options; /* its own, or NULL */
    bool (*run)(struct cli_options *options, struct error *error);
};

/* Parses the command line, runs the command, prints any error, and gives the exit status. */
int cli_main(const struct cli_command *command, int argc, char **argv);

/* Prints one object on one line of stdout, and releases it. */
void cli_print_json(json_t *object);

/*
 * Runs one trial, prints its outcome, writes the report that --junit asks for, and sets the exit
 * status. `trial` gives what outcome_json() does, or NULL if it was refused.
 */
bool cli_run_trial(struct cli_options *options,
                   json_t *(*trial)(const struct cli_options *, struct error *),
                   struct error *error);
