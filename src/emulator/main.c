/* spillrig-emulate: a virtual rig on pseudo-terminals. */
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>

#include "cli/cli.h"
#include "emulator/emulator.h"

enum { KEY_DIR = 256, KEY_FACTORY, KEY_PARKED, KEY_PROVOKE };

struct request {
    struct emulator_request emulator;
    bool parked;
    const char *provocation;
};

static const struct argp_option own_options[] = {
    {"dir", KEY_DIR, "DIR", 0, "Where the ports and rig.yaml appear", 0},
    {"factory", KEY_FACTORY, NULL, 0, "Start as devices arrive: not set up, and parked", 0},
    {"parked", KEY_PARKED, NULL, 0, "Start folded, limp and empty", 0},
    {"provoke", KEY_PROVOKE, "LINE", 0,
     "Make the emulator that runs in DIR misbehave, such as \"arm unplug\"", 0},
    {0},
};

static void take(void *own, int key, char *value, struct argp_state *state)
{
    (void)state;
    struct request *request = own;
    request->emulator.factory |= key == KEY_FACTORY;
    request->parked |= key == KEY_PARKED;
    if (key == KEY_DIR)
        request->emulator.directory = value;
    if (key == KEY_PROVOKE)
        request->provocation = value;
}

static const struct cli_syntax syntax = {
    "[PROFILE]",
    "Puts the simulated plant behind the devices' real wire protocols, and writes DIR/rig.yaml for "
    "\"spillrigd --rig\" once it is ready. The arm carries the cup of PROFILE, else the default.",
    0,
    1,
    CLI_RIG | CLI_OVERRIDES | CLI_SEED,
    own_options,
    take};

static int stop_signals(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGHUP);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    return signalfd(-1, &signals, SFD_CLOEXEC);
}

static bool serve(const struct emulator_request *request, struct error *error)
{
    int stop = stop_signals();
    struct emulator *emulator = emulator_open(request, error);
    if (!emulator)
        return false;
    printf("EMULATED rig ready. Run: spillrigd --rig %s/rig.yaml --plant hardware\n",
           request->directory);
    fflush(stdout);
    emulator_run(emulator, stop);
    emulator_close(emulator);
    return true;
}

static bool provoke(const struct request *request, struct error *error)
{
    struct notes answer;
    if (!emulator_provoke(request->emulator.directory, request->provocation, &answer, error))
        return false;
    fputs(answer.text, stdout);
    return true;
}

int main(int argc, char **argv)
{
    struct request request = {0};
    struct cli_options options = cli_parse(&syntax, argc, argv, &request);
    struct settings_sources *sources = &options.sources;
    sources->profile = options.argument_count ? options.arguments[0] : NULL;
    if (request.parked && sources->set_count < OVERRIDES_MAX)
        sources->set[sources->set_count++] = "sim.parked=true";
    request.emulator.sources = sources;
    request.emulator.seed = options.seed;

    struct error error = {STATUS_BAD_INPUT, "Give a folder for the ports: --dir DIR."};
    bool good =
        request.emulator.directory &&
        (request.provocation ? provoke(&request, &error) : serve(&request.emulator, &error));
    return good ? STATUS_PASS : cli_fail(&options, &error);
}
