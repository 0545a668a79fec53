/* spillrig run: one trial on the daemon's rig. */
#include <stdlib.h>

#include "base/files.h"
#include "base/units.h"
#include "cli/cli.h"
#include "daemon/client.h"

static struct {
    const char *speed, *calm;
} given;

static bool load(const struct cli_options *options, const char *speed, struct settings *settings,
                 struct error *error)
{
    struct settings_sources sources = options->sources;
    if (speed && sources.set_count == OVERRIDES_MAX)
        return FAIL(error, STATUS_BAD_INPUT, "too many overrides; put them in one --with file.");
    char *set_speed = speed ? file_format("speed=%s", speed) : NULL;
    if (speed)
        sources.set[sources.set_count++] = set_speed;
    bool loaded = client_settings(options->socket, &sources, settings, error);
    free(set_speed);
    return loaded;
}

static json_t *trial(const struct cli_options *options, struct error *error)
{
    struct settings settings;
    struct client_trial request = {&settings, options->permissions, .seed = options->seed};
    if (given.calm && !unit_parse(given.calm, UNIT_LENGTH, &request.calm, error)) {
        error_prefix(error, "--calm ");
        return NULL;
    }
    /* Counted first, so that a stop while the files are being read is not lost. */
    request.stops = client_stops(options->socket, error);
    if (!request.stops || !load(options, given.speed, &settings, error))
        return NULL;
    json_t *outcome = client_run(options->socket, &request, error);
    settings_free(&settings);
    return outcome;
}

static bool run(struct cli_options *options, struct error *error)
{
    return cli_run_trial(options, trial, error);
}

const struct cli_command run_command = {
    "run",
    "Run one trial on the daemon's rig",
    .arguments = "PROFILE",
    .help = "Runs one trial on the daemon's rig and waits for its verdict. The arm first goes to "
            "the profile's start. "
            "A real rig rehearses the trial in simulation before it moves. Ctrl-C brakes without "
            "spilling.",
    .common = CLI_JSON | CLI_OVERRIDES | CLI_SOCKET | CLI_SEED | CLI_JUNIT | CLI_PERMISSIONS,
    .options = CLI_OPTIONS(
        {"speed", "SHARE", "Slow everything down for a dry run, such as 25%", .text = &given.speed},
        {"calm", "WAVE", "First wait for the wave to fade to this (default limits.wave)",
         .text = &given.calm}),
    .run = run,
};
