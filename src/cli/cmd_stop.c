/* spillrig stop */
#include "cli/remote.h"

static bool now;

static bool run(struct cli_options *options, struct error *error)
{
    return remote_send(options, json_pack("{s:s, s:b}", "command", "stop", "now", now), error);
}

const struct cli_command stop_command = {
    "stop",
    "Brake without spilling, then hold",
    .help = "Brakes along a path that does not spill, and returns once the arm holds. This is no "
            "substitute for a wired emergency stop.",
    .common = CLI_JSON | CLI_SOCKET,
    .options = CLI_OPTIONS({"now", NULL, "Halt at once, which may spill", .flag = &now}),
    .run = run,
};
