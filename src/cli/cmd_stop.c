/* spillrig stop */
#include "cli/remote.h"

static const struct cli_syntax syntax = {
    .help = "Brakes along a path that does not spill, and returns once the arm holds. This is no "
            "substitute for a wired emergency stop.",
    .common = CLI_JSON | CLI_SOCKET,
    .options =
        (const struct argp_option[]){{"now", 256, NULL, 0, "Halt at once, which may spill", 0},
                                     {0}},
    .take = remote_take_flag,
};

static int run(int argc, char **argv)
{
    bool now = false;
    struct cli_options options = cli_parse(&syntax, argc, argv, &now);
    return remote_send(&options, json_pack("{s:s, s:b}", "command", "stop", "now", now));
}

const struct cli_command stop_command = {"stop", "Brake without spilling, then hold", run};
