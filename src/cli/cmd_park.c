/* spillrig park */
#include "cli/remote.h"

const struct cli_command park_command = {
    "park",
    "Fold the arm to its rest",
    .help = "Folds the arm to the pose where torque may go off. Refused while it holds a cup.",
    .common = CLI_JSON | CLI_SOCKET,
    .run = remote_run,
};
