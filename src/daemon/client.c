#include "daemon/client.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "daemon/address.h"
#include "daemon/step_lines.h"
#include "trial/outcome.h"
#include "trial/text.h"

enum { STOP_AGAIN_MS = 200 };

bool client_open(struct wire *wire, const char *socket_path, struct error *error)
{
    struct sockaddr_un address;
    *wire = (struct wire){.fd = -1};
    if (!address_find(&address, socket_path, error))
        return false;
    wire->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (wire->fd >= 0 && connect(wire->fd, (struct sockaddr *)&address, sizeof address) == 0)
        return true;
    const char *remedy =
        errno == EACCES ? "Only its owner, or the group given to spillrigd --group, may use it."
                        : "Start one with \"spillrigd\", or work offline with \"spillrig sim\".";
    error_set(error, STATUS_RIG_FAULT, "no daemon answers on %s: %s. %s", address.sun_path,
              strerror(errno), remedy);
    client_close(wire);
    return false;
}

void client_close(struct wire *wire)
{
    if (wire->fd >= 0)
        close(wire->fd);
    wire->fd = -1;
    wire_free(wire);
}

json_t *client_reply(struct wire *wire, struct error *error)
{
    size_t length = 0;
    const char *line = wire_read(wire, &length, error);
    json_t *reply = line ? json_loadb(line, length, 0, NULL) : NULL;
    if (!reply) {
        error_set(error, STATUS_RIG_FAULT,
                  "the daemon went away before it answered. The servos keep their last goals; "
                  "start spillrigd again to take them over.");
        return NULL;
    }
    if (!json_object_get(reply, "error"))
        return reply;
    bool bad_input = json_integer_value(json_object_get(reply, "exit")) == STATUS_BAD_INPUT;
    error_set(error, bad_input ? STATUS_BAD_INPUT : STATUS_RIG_FAULT, "%s",
              json_text(reply, "error"));
    json_decref(reply);
    return NULL;
}

static void send_stop(const char *socket)
{
    struct wire wire;
    struct error error;
    if (client_open(&wire, socket, &error))
        wire_send(&wire, json_pack("{s:s}", "command", "stop"));
    client_close(&wire);
}

/* The stop is repeated, since the first may overtake the request that it is meant to end. */
static void await_reply(int fd, int signals, const char *socket)
{
    struct pollfd waits[] = {{fd, POLLIN, 0}, {signals, POLLIN, 0}};
    for (bool stopping = false; !waits[0].revents;) {
        poll(waits, COUNT_OF(waits), stopping ? STOP_AGAIN_MS : -1);
        struct signalfd_siginfo signal;
        stopping |= read(signals, &signal, sizeof signal) > 0;
        if (stopping)
            send_stop(socket);
    }
}

json_t *client_call(const char *socket, json_t *request, struct error *error)
{
    struct wire wire;
    if (!client_open(&wire, socket, error)) {
        json_decref(request);
        return NULL;
    }
    bool moves = false;
    static const char *const moving[] = {"run", "ready", "park"};
    for (size_t i = 0; i < COUNT_OF(moving); i++)
        moves |= strcmp(json_text(request, "command"), moving[i]) == 0;
    sigset_t ending, before;
    sigemptyset(&ending);
    if (moves) {
        sigaddset(&ending, SIGINT);
        sigaddset(&ending, SIGTERM);
    }
    pthread_sigmask(SIG_BLOCK, &ending, &before);
    int signals = signalfd(-1, &ending, SFD_CLOEXEC | SFD_NONBLOCK);
    if (wire_send(&wire, request))
        await_reply(wire.fd, signals, socket);
    close(signals);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    json_t *reply = client_reply(&wire, error);
    client_close(&wire);
    return reply;
}

json_t *client_ask(const char *socket, const char *command, struct error *error)
{
    return client_call(socket, json_pack("{s:s}", "command", command), error);
}

bool client_settings(const char *socket, const struct settings_sources *extra,
                     struct settings *settings, struct error *error)
{
    json_t *reply = client_ask(socket, "settings", error);
    bool loaded = reply && settings_from_text(settings, json_text(reply, "settings"), extra, error);
    json_decref(reply);
    return loaded;
}

json_t *client_run_request(const struct client_trial *trial)
{
    const struct profile *profile = &trial->settings->profile;
    char *text = settings_text(trial->settings);
    json_t *request = json_pack(
        "{s:s, s:o, s:o, s:o, s:b, s:b, s:I, s:f}", "command", "run", "settings",
        json_printable(text), "file", json_printable(profile->file), "lines", step_lines(profile),
        "allow_spill", trial->permissions.spill, "allow_faults", trial->permissions.faults, "seed",
        (json_int_t)trial->seed, "calm_mm", 1000 * trial->calm);
    free(text);
    return request;
}

json_t *client_run(const char *socket, const struct client_trial *trial, struct error *error)
{
    return client_call(socket, client_run_request(trial), error);
}

enum status client_verdict(const json_t *outcome)
{
    struct outcome named = {.verdict = VERDICT_PASS};
    while (named.verdict != VERDICT_ABORTED &&
           strcmp(verdict_name(named.verdict), json_text(outcome, "verdict")) != 0)
        named.verdict++;
    return outcome_status(&named);
}
