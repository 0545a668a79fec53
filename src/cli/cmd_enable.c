/* spillrig enable */
#include "cli/remote.h"

static int run(int argc, char **argv)
{
    return remote_command(
        "enable", "Switches torque on where the arm is, with no jump, and returns once it holds.",
        argc, argv);
}

const struct cli_command enable_command = {"enable",
                                           "Switch torque on, and hold the arm where it is", run};
