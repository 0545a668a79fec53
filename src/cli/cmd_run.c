/* spillrig run: one trial on the daemon's rig. */
#include <stdlib.h>

#include "base/files.h"
#include "base/units.h"
#include "cli/cli.h"
#include "daemon/client.h"

enum { KEY_SPEED = 256, KEY_CALM };

struct run_options {
    const char *speed, *calm;
};

static void take(void *own, int key, char *value, struct argp_state *state)
{
    (void)state;
    struct run_options *options = own;
    *(key == KEY_SPEED ? &options->speed : &options->calm) = value;
}

static const struct argp_option own_options[] = {
    {"speed", KEY_SPEED, "SHARE", 0, "Slow everything down for a dry run, such as 25%", 0},
    {"calm", KEY_CALM, "WAVE", 0, "First wait for the wave to fade to this (default limits.wave)",
     0},
    {0},
};

static const struct cli_syntax syntax = {
    .arguments = "PROFILE",
    .help = "Runs one trial on the daemon's rig and waits for its verdict. The arm first goes to "
            "the profile's start. "
            "A real rig rehearses the trial in simulation before it moves. Ctrl-C brakes without "
            "spilling.",
    .least = 1,
    .most = 1,
    .common = CLI_JSON | CLI_OVERRIDES | CLI_SOCKET | CLI_SEED | CLI_JUNIT | CLI_PERMISSIONS,
    .options = own_options,
    .take = take,
};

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

static json_t *trial(const struct cli_options *options, const void *context, struct error *error)
{
    const struct run_options *own = context;
    struct settings settings;
    struct client_trial request = {&settings, options->permissions, .seed = options->seed};
    if (own->calm && !unit_parse(own->calm, UNIT_LENGTH, &request.calm, error)) {
        error_prefix(error, "--calm ");
        return NULL;
    }
    /* Counted first, so that a stop while the files are being read is not lost. */
    request.stops = client_stops(options->socket, error);
    if (!request.stops || !load(options, own->speed, &settings, error))
        return NULL;
    json_t *outcome = client_run(options->socket, &request, error);
    settings_free(&settings);
    return outcome;
}

static int run(int argc, char **argv)
{
    struct run_options own = {0};
    struct cli_options options = cli_parse(&syntax, argc, argv, &own);
    options.sources.profile = options.arguments[0];
    return cli_run_trial(&options, &own, trial);
}

const struct cli_command run_command = {"run", "Run one trial on the daemon's rig", run};
