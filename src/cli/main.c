/* Finds the command and runs it. */
#include <stdio.h>
#include <string.h>

#include "cli/cli.h"
#include "version.h"

#include "commands.h"

static void print_usage(FILE *out)
{
    fputs("Usage: spillrig COMMAND [OPTION...]\n\n", out);
    for (const struct cli_command *const *command = commands; *command; command++)
        fprintf(out, "  %-10s %s\n", (*command)->name, (*command)->summary);
    fputs("\n\"spillrig COMMAND --help\" tells more. Start with \"spillrig sim sweep\".\n", out);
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
    for (const struct cli_command *const *command = commands; *command; command++) {
        if (strcmp(name, (*command)->name) != 0)
            continue;
        char title[NAME_SIZE];
        snprintf(title, sizeof title, "spillrig %s", name);
        argv[1] = title;
        return (*command)->run(argc - 1, argv + 1);
    }
    print_usage(stderr);
    return STATUS_BAD_INPUT;
}
