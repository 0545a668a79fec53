/* spillrig disable */
#include "cli/remote.h"

static bool confirm;

static bool run(struct cli_options *options, struct error *error)
{
    return remote_send(options, json_pack("{s:s, s:b}", "command", "disable", "confirm", confirm),
                       error);
}

const struct cli_command disable_command = {
    "disable",
    "Switch torque off",
    .help = "Switches torque off. Away from its park pose the arm then falls, so that needs "
            "confirming.",
    .common = CLI_JSON | CLI_SOCKET,
    .options = CLI_OPTIONS({"yes", NULL, "Confirm: the arm is supported, or may fall",
                            .flag = &confirm, .letter = 'y'}),
    .run = run,
};
