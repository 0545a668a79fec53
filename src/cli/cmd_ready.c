/* spillrig ready */
#include "cli/remote.h"

const struct cli_command ready_command = {
    "ready",
    "Lift the arm to its loading pose",
    .help = "Enables the arm if need be, and takes it to the rig's upright loading pose.",
    .common = CLI_JSON | CLI_SOCKET,
    .run = remote_run,
};
