/* Finds the command and runs it. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "cli/cli.h"
#include "version.h"

extern const struct cli_command sim_command, plan_command, sweep_command, model_command,
    slosh_command, keys_command, rig_command, list_command, show_command, compare_command,
    report_command, export_command, replay_command, note_command, console_command, run_command,
    follow_command, teach_command, status_command, stop_command, reset_command, enable_command,
    disable_command, ready_command, grip_command, release_command, park_command, probe_command,
    setup_command, calibrate_command, validate_command, identify_command, tune_command,
    learn_command, latency_command;

enum { GROUP_SIZE = 20 };

static const struct group {
    const char *title;
    const struct cli_command *commands[GROUP_SIZE]; /* ends with NULL */
} groups[] = {
    {"Simulate and plan",
     {&sim_command, &plan_command, &sweep_command, &model_command, &slosh_command, &keys_command,
      &rig_command}},
    {"Look at trials",
     {&list_command, &show_command, &compare_command, &report_command, &export_command,
      &replay_command, &note_command}},
    {"Drive the daemon's rig",
     {&console_command, &run_command, &follow_command, &status_command, &stop_command,
      &reset_command, &enable_command, &disable_command, &ready_command, &grip_command,
      &release_command, &park_command, &teach_command}},
    {"Bring up and improve a rig",
     {&probe_command, &setup_command, &calibrate_command, &validate_command, &identify_command,
      &tune_command, &learn_command, &latency_command}},
};

static void print_usage(FILE *out)
{
    fputs("Usage: spillrig COMMAND [OPTION...]\n", out);
    for (const struct group *group = groups; group < groups + COUNT_OF(groups); group++) {
        fprintf(out, "\n%s:\n", group->title);
        for (const struct cli_command *const *command = group->commands; *command; command++)
            fprintf(out, "  %-10s %s\n", (*command)->name, (*command)->summary);
    }
    fputs("\n\"spillrig COMMAND --help\" tells more. Start with \"spillrig sim sweep\".\n", out);
}

static const struct cli_command *find_command(const char *name)
{
    for (const struct group *group = groups; group < groups + COUNT_OF(groups); group++)
        for (const struct cli_command *const *command = group->commands; *command; command++)
            if (strcmp(name, (*command)->name) == 0)
                return *command;
    return NULL;
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    if (strcmp(name, "--version") == 0) {
        puts("spillrig " SPILLRIG_VERSION);
        return STATUS_PASS;
    }
    if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0) {
        print_usage(stdout);
        return STATUS_PASS;
    }
    const struct cli_command *command = find_command(name);
    if (!command && *name) {
        fputs("spillrig: \"", stderr);
        text_print(stderr, name);
        fputs("\" is not a command. \"spillrig --help\" lists them.\n", stderr);
        return STATUS_BAD_INPUT;
    }
    if (!command) {
        print_usage(stderr);
        return STATUS_BAD_INPUT;
    }
    char title[NAME_SIZE];
    snprintf(title, sizeof title, "spillrig %s", name);
    argv[1] = title;
    return cli_main(command, argc - 1, argv + 1);
}
