/* spillrig console */
#include "cli/cli.h"
#include "console/console.h"

static void run(void)
{
    check(console_run(cli.socket, cli.sources.rig, cli.trials, &cli.error));
}

const struct cli_command console_command = {
    "console",
    "Watch and drive the rig in the terminal",
    .help = "Shows the rig live, and drives it by keys; press ? for them. With no daemon running "
            "it offers a simulated one, to which --rig and --trials apply.",
    .common = CLI_SOCKET | CLI_RIG | CLI_TRIALS,
    .run = run,
};
