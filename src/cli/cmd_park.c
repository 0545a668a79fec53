/* spillrig park */
#include "cli/remote.h"

static int run(int argc, char **argv)
{
    return remote_command(
        "park", "Folds the arm to the pose where torque may go off. Refused while it holds a cup.",
        argc, argv);
}

const struct cli_command park_command = {"park", "Fold the arm to its rest", run};
