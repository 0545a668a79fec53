/* spillrig release */
#include "cli/remote.h"

const struct cli_command release_command = {
    "release",
    "Open the jaws",
    .help = "Opens the jaws, also after a fault. Take hold of the cup first.",
    .common = CLI_JSON | CLI_SOCKET,
    .run = remote_run,
};
