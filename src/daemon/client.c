#include "daemon/client.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.h"
#include "daemon/address.h"
#include "daemon/step_lines.h"
#include "log/outcome.h"

enum { STOP_AGAIN_MS = 200 };

bool client_open(struct channel *channel, const char *socket_path, struct error *error)
{
    struct sockaddr_un address;
    *channel = (struct channel){.fd = -1};
    if (!address_find(&address, socket_path, error))
        return false;
    channel->fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (channel->fd >= 0 && connect(channel->fd, (struct sockaddr *)&address, sizeof address) == 0)
        return true;
    const char *remedy =
        errno == EACCES ? "Only its owner, or the group given to spillrigd --group, may use it."
                        : "Start one with \"spillrigd\", or work offline with \"spillrig sim\".";
    error_set(error, STATUS_RIG_FAULT, "no daemon answers on %s: %s. %s", address.sun_path,
              strerror(errno), remedy);
    client_close(channel);
    return false;
}

void client_close(struct channel *channel)
{
    if (channel->fd >= 0)
        close(channel->fd);
    channel->fd = -1;
    channel_free(channel);
}

json_t *client_reply(struct channel *channel, struct error *error)
{
    size_t length = 0;
    const char *line = channel_read(channel, &length, error);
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
    struct channel channel;
    struct error error;
    if (client_open(&channel, socket, &error))
        channel_send(&channel, json_pack("{s:s}", "command", "stop"));
    client_close(&channel);
}

/* The stop is repeated, since the first may overtake the request that it is meant to end. */
static void await_reply(int fd, int signals, const char *socket)
{
    struct pollfd waits[] = {{fd, POLLIN, 0}, {signals, POLLIN, 0}};
    for (bool stopping = false; !waits[0].revents;) {
        poll(waits, COUNT_OF(waits), stopping ? STOP_AGAIN_MS : -1);
        struct signalfd_siginfo signal;
        bool signalled = read(signals, &signal, sizeof signal) > 0;
        stopping |= signalled;
        if (signalled || (stopping && !waits[0].revents))
            send_stop(socket);
    }
}

json_t *client_call(const char *socket, json_t *request, struct error *error)
{
    struct channel channel;
    if (!client_open(&channel, socket, error)) {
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
    if (channel_send(&channel, request))
        await_reply(channel.fd, signals, socket);
    close(signals);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    json_t *reply = client_reply(&channel, error);
    client_close(&channel);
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

long client_stops(const char *socket, struct error *error)
{
    json_t *status = client_ask(socket, "status", error);
    long stops = (long)json_integer_value(json_object_get(status, "stops"));
    json_decref(status);
    return stops;
}

static json_t *run_request(const struct client_trial *trial)
{
    const struct profile *profile = &trial->settings->profile;
    char *text = settings_text(trial->settings);
    json_t *request = json_pack(
        "{s:s, s:o, s:o, s:o, s:b, s:b, s:I, s:f, s:I}", "command", "run", "settings",
        json_printable(text), "file", json_printable(profile->file), "lines", step_lines(profile),
        "allow_spill", trial->permissions.spill, "allow_faults", trial->permissions.faults, "seed",
        (json_int_t)trial->seed, "calm_mm", 1000 * trial->calm, "stops", (json_int_t)trial->stops);
    free(text);
    return request;
}

json_t *client_run(const char *socket, const struct client_trial *trial, struct error *error)
{
    return client_call(socket, run_request(trial), error);
}

bool client_place(const json_t *status, struct vec3 *place, struct error *error)
{
    const char *state = json_text(status, "state");
    if (strcmp(state, "holding") != 0 && strcmp(state, "disabled") != 0)
        return FAIL(error, STATUS_RIG_FAULT,
                    "the arm's state is %s. Wait until it holds, or see \"spillrig status\".",
                    state);
    return json_unpack((json_t *)status, "{s:[FFF]}", "position", &place->x, &place->y,
                       &place->z) == 0 ||
           FAIL(error, STATUS_RIG_FAULT, "the joints give no place. See \"spillrig status\".");
}

enum status client_verdict(const json_t *outcome)
{
    struct outcome named = {.verdict = VERDICT_PASS};
    while (named.verdict != VERDICT_ABORTED &&
           strcmp(verdict_name(named.verdict), json_text(outcome, "verdict")) != 0)
        named.verdict++;
    return outcome_status(&named);
}
