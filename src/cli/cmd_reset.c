/* spillrig reset */
#include "cli/remote.h"

static int run(int argc, char **argv)
{
    return remote_command(
        "reset",
        "Clears a latched fault. The arm holds where it is; nothing moves again by itself.", argc,
        argv);
}

const struct cli_command reset_command = {"reset", "Clear a fault", run};
