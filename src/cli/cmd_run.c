/* spillrig run: one trial on the daemon's rig. */
#include <stdlib.h>

#include "cli/cli.h"
#include "config/files.h"
#include "daemon/client.h"

enum { KEY_SPEED = 256 };

static void take(void *own, int key, char *value, struct argp_state *state)
{
    (void)state, (void)key;
    *(const char **)own = value;
}

static const struct cli_syntax syntax = {
    .arguments = "PROFILE",
    .help = "Runs one trial on the daemon's rig and waits for its verdict. The arm first goes to "
            "the profile's start. "
            "A real rig rehearses the trial in simulation before it moves. Ctrl-C brakes without "
            "spilling.",
    .least = 1,
    .most = 1,
    .common = CLI_JSON | CLI_OVERRIDES | CLI_SOCKET | CLI_SEED | CLI_JUNIT | CLI_PERMISSIONS,
    .options = (const struct argp_option[]){{"speed", KEY_SPEED, "SHARE", 0,
                                             "Slow everything down for a dry run, such as 25%", 0},
                                            {0}},
    .take = take,
};

static json_t *trial(const struct cli_options *options, const void *speed, struct error *error)
{
    struct settings_sources sources = options->sources;
    char *set_speed = speed ? file_format("speed=%s", (const char *)speed) : NULL;
    if (speed && sources.set_count == OVERRIDES_MAX) {
        error_set(error, STATUS_BAD_INPUT, "too many overrides; put them in one --with file.");
        free(set_speed);
        return NULL;
    }
    if (speed)
        sources.set[sources.set_count++] = set_speed;
    struct settings settings;
    json_t *outcome = NULL;
    if (client_settings(options->socket, &sources, &settings, error)) {
        outcome = client_run(
            options->socket,
            &(struct client_trial){&settings, options->permissions, options->seed, 0, 0}, error);
        settings_free(&settings);
    }
    free(set_speed);
    return outcome;
}

static int run(int argc, char **argv)
{
    const char *speed = NULL;
    struct cli_options options = cli_parse(&syntax, argc, argv, &speed);
    options.sources.profile = options.arguments[0];
    return cli_run_trial(&options, speed, trial);
}

const struct cli_command run_command = {"run", "Run one trial on the daemon's rig", run};
