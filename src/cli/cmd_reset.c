/* spillrig reset */
#include "cli/remote.h"

const struct cli_command reset_command = {
    "reset",
    "Clear a fault",
    .help = "Clears a latched fault. The arm holds where it is; nothing moves again by itself.",
    .common = CLI_JSON | CLI_SOCKET,
    .run = remote_run,
};
