/* spillrig run: one trial on the daemon's rig. */
#include "base/units.h"
#include "cli/command.h"

static const char *speed, *calm;

static void run(void)
{
    struct client_trial trial = {.permissions = cli.permissions, .seed = cli.seed};
    REQUIRE(!calm || unit_parse(calm, UNIT_LENGTH, &trial.calm, &cli.error), "--calm %s",
            cli.error.text);
    /* Counted first, so that a stop while the files are being read is not lost. */
    trial.stops = daemon_stops();
    override("speed", speed);
    trial.settings = remote_settings();
    tell_outcome(client_run(cli.socket, &trial, &cli.error));
}

const struct cli_command run_command = {
    "run",
    "Run one trial on the daemon's rig",
    .arguments = "PROFILE",
    .help = "Runs one trial on the daemon's rig and waits for its verdict. The arm first goes to "
            "the profile's start. A real rig rehearses the trial in simulation before it moves. "
            "Ctrl-C brakes without spilling.",
    .common = CLI_JSON | CLI_OVERRIDES | CLI_SOCKET | CLI_SEED | CLI_JUNIT | CLI_PERMISSIONS,
    .options = CLI_OPTIONS(
        {"speed", "SHARE", "Slow everything down for a dry run, such as 25%", .text = &speed},
        {"calm", "WAVE", "First wait for the wave to fade to this (default limits.wave)",
         .text = &calm}),
    .run = run,
};
