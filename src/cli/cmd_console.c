/* spillrig console */
#include "cli/cli.h"
#include "console/console.h"

static const struct cli_syntax syntax = {
    .help = "Shows the rig live, and drives it by keys; press ? for them. With no daemon running "
            "it offers a simulated one, "
            "to which --rig and --trials apply.",
    .common = CLI_SOCKET | CLI_RIG | CLI_TRIALS,
};

static int run(int argc, char **argv)
{
    struct cli_options options = cli_parse(&syntax, argc, argv, NULL);
    struct console_request request = {options.socket, options.sources.rig, options.trials};
    struct error error;
    return console_run(&request, &error) ? STATUS_PASS : cli_fail(&options, &error);
}

const struct cli_command console_command = {"console", "Watch and drive the rig in the terminal",
                                            run};
