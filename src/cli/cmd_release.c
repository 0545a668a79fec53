/* spillrig release */
#include "cli/remote.h"

static int run(int argc, char **argv)
{
    return remote_command(
        "release", "Opens the jaws, also after a fault. Take hold of the cup first.", argc, argv);
}

const struct cli_command release_command = {"release", "Open the jaws", run};
