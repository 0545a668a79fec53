/* spillrig-emulate: a virtual rig on pseudo-terminals. */
#include <signal.h>
#include <stdio.h>
#include <sys/signalfd.h>

#include "cli/cli.h"
#include "emulator/emulator.h"

static struct {
    struct emulator_request emulator;
    bool parked;
    const char *provocation;
} given;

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

static bool provoke(struct error *error)
{
    struct notes answer;
    if (!emulator_provoke(given.emulator.directory, given.provocation, &answer, error))
        return false;
    fputs(answer.text, stdout);
    return true;
}

static void run(void)
{
    struct settings_sources *sources = &cli.sources;
    if (given.parked && sources->set_count < OVERRIDES_MAX)
        sources->set[sources->set_count++] = "sim.parked=true";
    given.emulator.sources = sources;
    given.emulator.seed = cli.seed;
    REQUIRE(given.emulator.directory, "Give a folder for the ports: --dir DIR.");
    check(given.provocation ? provoke(&cli.error) : serve(&given.emulator, &cli.error));
}

static const struct cli_command command = {
    .arguments = "[PROFILE]",
    .help = "Puts the simulated plant behind the devices' real wire protocols, and writes "
            "DIR/rig.yaml for \"spillrigd --rig\" once it is ready. The arm carries the cup of "
            "PROFILE, else the default.",
    .common = CLI_RIG | CLI_OVERRIDES | CLI_SEED,
    .options = CLI_OPTIONS(
        {"dir", "DIR", "Where the ports and rig.yaml appear", .text = &given.emulator.directory},
        {"factory", NULL, "Start as devices arrive: not set up, and parked",
         .flag = &given.emulator.factory},
        {"parked", NULL, "Start folded, limp and empty", .flag = &given.parked},
        {"leader", "F.csv", "Add an SO-101 leader arm, DIR/leader, that plays t,x,y,z",
         .text = &given.emulator.leader},
        {"provoke", "LINE", "Make the emulator that runs in DIR misbehave, such as \"arm unplug\"",
         .text = &given.provocation}),
    .run = run,
};

int main(int argc, char **argv)
{
    return cli_main(&command, argc, argv);
}
