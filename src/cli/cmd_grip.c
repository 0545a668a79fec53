/* spillrig grip */
#include "cli/remote.h"

const struct cli_command grip_command = {
    "grip",
    "Close the jaws on the cup",
    .help = "Closes the jaws on the cup at limited effort, and levels the cup.",
    .common = CLI_JSON | CLI_SOCKET,
    .run = remote_run,
};
