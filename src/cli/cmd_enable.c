/* spillrig enable */
#include "cli/remote.h"

const struct cli_command enable_command = {
    "enable",
    "Switch torque on, and hold the arm where it is",
    .help = "Switches torque on where the arm is, with no jump, and returns once it holds.",
    .common = CLI_JSON | CLI_SOCKET,
    .run = remote_run,
};
