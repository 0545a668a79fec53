/* spillrig ready */
#include "cli/remote.h"

static int run(int argc, char **argv)
{
    return remote_command(
        "ready", "Enables the arm if need be, and takes it to the rig's upright loading pose.",
        argc, argv);
}

const struct cli_command ready_command = {"ready", "Lift the arm to its loading pose", run};
