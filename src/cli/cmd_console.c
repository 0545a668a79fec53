/* spillrig console */
#include "cli/cli.h"
#include "console/console.h"

static bool run(struct cli_options *options, struct error *error)
{
    struct console_request request = {options->socket, options->sources.rig, options->trials};
    return console_run(&request, error);
}

const struct cli_command console_command = {
    "console",
    "Watch and drive the rig in the terminal",
    .help = "Shows the rig live, and drives it by keys; press ? for them. With no daemon running "
            "it offers a simulated one, "
            "to which --rig and --trials apply.",
    .common = CLI_SOCKET | CLI_RIG | CLI_TRIALS,
    .run = run,
};
