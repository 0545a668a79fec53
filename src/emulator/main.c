/* spillrig-emulate: a virtual rig on pseudo-terminals. */
#include "base/thread.h"
#include "cli/cli.h"
#include "emulator/emulator.h"

static struct emulator_request request = {.sources = &cli.sources};
static bool parked;
static const char *provocation;

static void run(void)
{
    REQUIRE(request.directory, "Give a folder for the ports: --dir DIR.");
    if (provocation) {
        struct notes answer;
        check(emulator_provoke(request.directory, provocation, &answer, &cli.error));
        fputs(answer.text, stdout);
        return;
    }
    if (parked && cli.sources.set_count < OVERRIDES_MAX)
        cli.sources.set[cli.sources.set_count++] = "sim.parked=true";
    request.seed = cli.seed;
    int ending = ending_signals();
    struct emulator *emulator = emulator_open(&request, &cli.error);
    check(emulator);
    printf("EMULATED rig ready. Run: spillrigd --rig %s/rig.yaml --plant hardware\n",
           request.directory);
    fflush(stdout);
    emulator_run(emulator, ending);
    emulator_close(emulator);
}

static const struct cli_command command = {
    .arguments = "[PROFILE]",
    .help = "Puts the simulated plant behind the devices' real wire protocols, and writes "
            "DIR/rig.yaml for \"spillrigd --rig\" once it is ready. The arm carries the cup of "
            "PROFILE, else the default.",
    .common = CLI_RIG | CLI_OVERRIDES | CLI_SEED,
    .options = CLI_OPTIONS(
        {"dir", "DIR", "Where the ports and rig.yaml appear", .text = &request.directory},
        {"factory", NULL, "Start as devices arrive: not set up, and parked",
         .flag = &request.factory},
        {"parked", NULL, "Start folded, limp and empty", .flag = &parked},
        {"leader", "F.csv", "Add an SO-101 leader arm, DIR/leader, that plays t,x,y,z",
         .text = &request.leader},
        {"provoke", "LINE", "Make the emulator that runs in DIR misbehave, such as \"arm unplug\"",
         .text = &provocation}),
    .run = run,
};

int main(int argc, char **argv)
{
    return cli_main(&command, argc, argv);
}
