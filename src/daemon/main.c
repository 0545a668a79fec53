/* spillrigd: runs the rig at its fixed rate, and serves clients on a socket. */
#include <argp.h>
#include <signal.h>
#include <unistd.h>

#include "api/plugin.h"
#include "base/files.h"
#include "cli/cli.h"
#include "daemon/request.h"
#include "daemon/server.h"
#include "log/outcome.h"
#include "log/output.h"
#include "version.h"

const char *argp_program_version = "spillrigd " SPILLRIG_VERSION;

static struct {
    long plant; /* enum plant_choice */
    const char *group, *stream, *controller;
} given;

static void announce(struct daemon *daemon, const char *socket)
{
    json_auto_t *status = status_json(daemon, false);
    const struct privileges *privileges = &daemon->loop.privileges;
    printf("spillrigd: %s (%s) at %g Hz, %s\n%s", json_text(status, "rig"), outcome_plant(status),
           daemon->loop.rate, json_text(status, "state"), daemon->notes.text);
    if (*json_text(status, "fault"))
        puts(json_text(status, "fault"));
    if (!privileges->realtime || !privileges->locked)
        printf("Running without %s; \"spillrig latency\" tells what that costs.\n",
               privileges->realtime ? "locked memory" : "real-time priority");
    AUTO_FREE char *inside = file_format("%s/.", daemon->trials);
    output_make_folders(inside);
    if (access(inside, W_OK) != 0)
        printf("Every trial will be refused, since %s cannot be written. Name another folder with "
               "--trials.\n",
               daemon->trials);
    printf("Trials go to %s. Ready on %s\n", daemon->trials, socket);
}

static void run(void)
{
    setvbuf(stdout, NULL, _IOLBF, 0);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN); /* a log past the file size limit is a full disk like any other */
    signal(SIGTSTP, SIG_IGN); /* Ctrl-Z would halt the arm dead */
    int ending = ending_signals();
    struct outside_controller *controller =
        given.controller ? plugin_open(given.controller, &cli.error) : NULL;
    check(controller || !given.controller);
    struct listener listener;
    check(listener_open(&listener, cli.socket, given.group, &cli.error));
    struct daemon_request request = {&cli.sources, (enum plant_choice)given.plant, cli.seed,
                                     cli.trials, given.stream};
    struct daemon *daemon = daemon_open(&request, &cli.error);
    check(daemon);
    daemon->controller = controller;
    bool listening = listener_listen(&listener, &cli.error);
    if (listening)
        announce(daemon, listener.address.sun_path);
    if (listening && !serve(daemon, listener.fd, ending)) {
        fputs("A log could not be finished: its disk does not answer. The arm is holding.\n",
              stderr);
        listener_close(&listener);
        _exit(STATUS_RIG_FAULT);
    }
    daemon_close(daemon);
    listener_close(&listener);
    plugin_close(controller);
    check(listening);
}

static const struct cli_command command = {
    .help = "Runs the rig at its fixed rate, and serves \"spillrig run\", \"spillrig console\" and "
            "the other clients. SIGTERM or Ctrl-C brakes the arm and leaves it holding.",
    .common = CLI_RIG | CLI_OVERRIDES | CLI_SOCKET | CLI_TRIALS | CLI_SEED,
    .options = CLI_OPTIONS(
        {"plant", "auto|hardware|sim",
         "auto, the default, simulates only if none of the rig's serial ports exists",
         .integer = &given.plant},
        {"controller", "F.so", "Your own controller gives the joints' goals in each trial",
         .text = &given.controller},
        {"group", "GROUP", "Admit this group to the socket too", .text = &given.group},
        {"stream", "[ADDRESS:]PORT",
         "Send every signal as JSON over UDP, for PlotJuggler (default " BROADCAST_DEFAULT ")",
         .text = &given.stream, .bare = BROADCAST_DEFAULT}),
    .run = run,
};

int main(int argc, char **argv)
{
    return cli_main(&command, argc, argv);
}
