/* Finds the command and runs it. */
#include "cli/command.h"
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
        struct table *table = TABLE("", "");
        for (const struct cli_command *const *command = group->commands; *command; command++) {
            table_cell(table, "%s", (*command)->name);
            table_cell(table, "%s", (*command)->summary);
        }
        fprintf(out, "\n%s:\n", group->title);
        table_print(table, out, 2);
    }
    fputs("\n\"spillrig COMMAND --help\" tells more. Start with \"spillrig sim sweep\".\n", out);
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    if (strcmp(name, "--version") == 0) {
        puts("spillrig " SPILLRIG_VERSION);
        return STATUS_PASS;
    }
    if (!*name || strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 ||
        strcmp(name, "help") == 0) {
        print_usage(*name ? stdout : stderr);
        return *name ? STATUS_PASS : STATUS_BAD_INPUT;
    }
    AUTO_FREE char *title = argv[1] = file_format("spillrig %s", name);
    for (const struct group *group = groups; group < groups + COUNT_OF(groups); group++)
        for (const struct cli_command *const *command = group->commands; *command; command++)
            if (strcmp(name, (*command)->name) == 0)
                return cli_main(*command, argc - 1, argv + 1);
    error_set(&cli.error, STATUS_BAD_INPUT,
              "spillrig: \"%s\" is not a command. \"spillrig --help\" lists them.", name);
    cli_fail();
}
