#include "daemon/client.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/socket_path.h"
#include "base/text.h"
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
    json_auto_t *reply = line ? json_loadb(line, length, 0, NULL) : NULL;
    if (reply && !json_object_get(reply, "error"))
        return json_incref(reply);
    bool bad_input = json_number_in(reply, "exit") == STATUS_BAD_INPUT;
    error_set(error, bad_input ? STATUS_BAD_INPUT : STATUS_RIG_FAULT, "%s",
              reply ? json_text(reply, "error")
                    : "the daemon went away before it answered. The servos keep their last goals; "
                      "start spillrigd again to take them over.");
    return NULL;
}

/*
 * Turns Ctrl-C and SIGTERM into a stop until the reply is there. The stop is repeated, since the
 * first may overtake the request that it is meant to end.
 */
static void send_move(struct channel *channel, json_t *request, const char *socket)
{
    sigset_t ending, before;
    sigemptyset(&ending);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &ending, &before);
    int signals = signalfd(-1, &ending, SFD_CLOEXEC | SFD_NONBLOCK);
    struct pollfd waits[] = {{channel->fd, POLLIN, 0}, {signals, POLLIN, 0}};
    for (bool sent = channel_send(channel, request), stopping = false; sent && !waits[0].revents;) {
        poll(waits, COUNT_OF(waits), stopping ? STOP_AGAIN_MS : -1);
        struct signalfd_siginfo signal;
        bool signalled = read(signals, &signal, sizeof signal) > 0;
        stopping |= signalled;
        struct channel other = {.fd = -1};
        if ((signalled || (stopping && !waits[0].revents)) &&
            client_open(&other, socket, &(struct error){0}))
            channel_send(&other, json_pack("{s:s}", "command", "stop"));
        client_close(&other);
    }
    close(signals);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

json_t *client_call(const char *socket, json_t *request, struct error *error)
{
    __attribute__((cleanup(client_close))) struct channel channel;
    if (!client_open(&channel, socket, error)) {
        json_decref(request);
        return NULL;
    }
    const char *command = json_text(request, "command");
    if (strcmp(command, "run") == 0 || strcmp(command, "ready") == 0 ||
        strcmp(command, "park") == 0)
        send_move(&channel, request, socket);
    else
        channel_send(&channel, request);
    return client_reply(&channel, error);
}

json_t *client_ask(const char *socket, const char *command, struct error *error)
{
    return client_call(socket, json_pack("{s:s}", "command", command), error);
}

bool client_settings(const char *socket, const struct settings_sources *extra,
                     struct settings *settings, struct error *error)
{
    json_auto_t *reply = client_ask(socket, "settings", error);
    return reply && settings_from_text(settings, json_text(reply, "settings"), extra, error);
}

long client_stops(const char *socket, struct error *error)
{
    json_auto_t *status = client_ask(socket, "status", error);
    return (long)json_integer_value(json_object_get(status, "stops"));
}

/* Settings text has no line numbers. These carry them, so that the daemon's errors can name one. */
static json_t *add_lines(json_t *lines, const struct step *steps, size_t count)
{
    for (size_t i = 0; i < count && json_array_size(lines) < CHANNEL_NUMBERS_MAX / 2; i++) {
        json_array_append_new(lines, json_integer(steps[i].line));
        add_lines(lines, steps[i].body, steps[i].body_count);
    }
    return lines;
}

json_t *client_run(const char *socket, const struct client_trial *trial, struct error *error)
{
    const struct profile *profile = &trial->settings->profile;
    AUTO_FREE char *text = settings_text(trial->settings);
    json_t *lines =
        add_lines(json_pack("[i]", profile->start_line), profile->steps, profile->step_count);
    json_t *request = json_pack(
        "{s:s, s:o, s:o, s:o, s:b, s:b, s:I, s:f, s:I}", "command", "run", "settings",
        json_printable(text), "file", json_printable(profile->file), "lines", lines, "allow_spill",
        trial->permissions.spill, "allow_faults", trial->permissions.faults, "seed",
        (json_int_t)trial->seed, "calm_mm", 1000 * trial->calm, "stops", (json_int_t)trial->stops);
    return client_call(socket, request, error);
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
