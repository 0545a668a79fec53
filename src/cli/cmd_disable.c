/* spillrig disable */
#include "cli/remote.h"

static const struct cli_syntax syntax = {
    .help = "Switches torque off. Away from its park pose the arm then falls, so that needs "
            "confirming.",
    .common = CLI_JSON | CLI_SOCKET,
    .options =
        (const struct argp_option[]){
            {"yes", 'y', NULL, 0, "Confirm: the arm is supported, or may fall", 0}, {0}},
    .take = remote_take_flag,
};

static int run(int argc, char **argv)
{
    bool confirm = false;
    struct cli_options options = cli_parse(&syntax, argc, argv, &confirm);
    return remote_send(&options, json_pack("{s:s, s:b}", "command", "disable", "confirm", confirm));
}

const struct cli_command disable_command = {"disable", "Switch torque off", run};
