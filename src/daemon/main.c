/* spillrigd: runs the rig at its fixed rate, and serves clients on a socket. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/cli.h"
#include "daemon/address.h"
#include "daemon/handlers.h"
#include "daemon/server.h"
#include "log/outcome.h"
#include "log/output.h"
#include "version.h"

enum { KEY_PLANT = 256, KEY_GROUP, KEY_STREAM };

const char *argp_program_version = "spillrigd " SPILLRIG_VERSION;

struct daemon_options {
    enum plant_choice plant;
    const char *group, *stream;
};

static void take(void *own, int key, char *value, struct argp_state *state)
{
    static const char *const plants[] = {
        [CHOOSE_AUTO] = "auto", [CHOOSE_HARDWARE] = "hardware", [CHOOSE_SIM] = "sim"};
    struct daemon_options *options = own;
    if (key == KEY_GROUP)
        options->group = value;
    else if (key == KEY_STREAM)
        options->stream = value ? value : BROADCAST_DEFAULT;
    else
        options->plant =
            (enum plant_choice)cli_choice(state, "--plant", value, plants, COUNT_OF(plants));
}

static const struct cli_syntax syntax = {
    .help = "Runs the rig at its fixed rate, and serves \"spillrig run\", \"spillrig console\" and "
            "the other clients. SIGTERM or Ctrl-C brakes the arm and leaves it holding.",
    .common = CLI_RIG | CLI_OVERRIDES | CLI_SOCKET | CLI_TRIALS | CLI_SEED,
    .options =
        (const struct argp_option[]){
            {"plant", KEY_PLANT, "auto|hardware|sim", 0,
             "auto, the default, simulates only if none of the rig's serial ports exists", 0},
            {"group", KEY_GROUP, "GROUP", 0, "Admit this group to the socket too", 0},
            {"stream", KEY_STREAM, "[ADDRESS:]PORT", OPTION_ARG_OPTIONAL,
             "Send every signal as JSON over UDP, for PlotJuggler (default " BROADCAST_DEFAULT ")",
             0},
            {0}},
    .take = take,
};

/* Blocks the signals that end the daemon, in every thread to come, and gives them a descriptor. */
static int ending_signals(void)
{
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGTERM);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGHUP);
    sigprocmask(SIG_BLOCK, &ending, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* a log past the file size limit is a full disk like any other */
    signal(SIGTSTP, SIG_IGN); /* Ctrl-Z would halt the arm dead */
    return signalfd(-1, &ending, SFD_CLOEXEC);
}

static void announce(struct daemon *daemon, const char *socket)
{
    struct error fault;
    json_t *status = handle_status(daemon, &(struct request){0}, &fault);
    const struct privileges *privileges = &daemon->loop.privileges;
    text_make_printable(daemon->notes);
    printf("spillrigd: %s (%s) at %g Hz, %s\n%s", json_text(status, "rig"), outcome_plant(status),
           daemon->loop.rate, json_text(status, "state"), daemon->notes);
    if (*json_text(status, "fault"))
        puts(fault.text);
    if (!privileges->realtime || !privileges->locked)
        printf("Running without %s; \"spillrig latency\" tells what that costs.\n",
               privileges->realtime ? "locked memory" : "real-time priority");
    char *inside = file_format("%s/.", daemon->trials);
    output_make_folders(inside);
    if (access(inside, W_OK) != 0)
        printf("Every trial will be refused, since %s cannot be written. Name another folder with "
               "--trials.\n",
               daemon->trials);
    free(inside);
    printf("Trials go to %s. Ready on %s\n", daemon->trials, socket);
    json_decref(status);
}

static bool run(const struct cli_options *options, const struct daemon_options *own,
                struct doorway *doorway, struct error *error)
{
    int ending = ending_signals();
    struct daemon_request request = {&options->sources, own->plant, options->seed, options->trials,
                                     own->stream};
    struct daemon *daemon = daemon_open(&request, error);
    if (!daemon)
        return false;
    bool listening = doorway_start(doorway, error);
    if (listening)
        announce(daemon, doorway->address.sun_path);
    if (listening && !serve(daemon, doorway->fd, ending)) {
        fputs("A log could not be finished: its disk does not answer. The arm is holding.\n",
              stderr);
        doorway_close(doorway);
        _exit(STATUS_RIG_FAULT);
    }
    daemon_close(daemon);
    close(ending);
    return listening;
}

int main(int argc, char **argv)
{
    struct daemon_options own = {0};
    struct cli_options options = cli_parse(&syntax, argc, argv, &own);
    setvbuf(stdout, NULL, _IOLBF, 0);
    struct doorway doorway;
    struct error error;
    bool ran = doorway_open(&doorway, options.socket, own.group, &error) &&
               run(&options, &own, &doorway, &error);
    doorway_close(&doorway);
    return ran ? STATUS_PASS : cli_fail(&options, &error);
}
