/* spillrig grip */
#include "cli/remote.h"

static int run(int argc, char **argv)
{
    return remote_command(
        "grip", "Closes the jaws on the cup at limited effort, and levels the cup.", argc, argv);
}

const struct cli_command grip_command = {"grip", "Close the jaws on the cup", run};
