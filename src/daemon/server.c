#include "daemon/server.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/clock.h"
#include "daemon/channel.h"
#include "daemon/handlers.h"

enum {
    CLIENTS_MAX = 64,
    SPARE_CLIENTS = 16, /* for newcomers, while those they displace are leaving */
    SEATS = CLIENTS_MAX + SPARE_CLIENTS,
    WATCHDOG_MS = 500,
    SEND_PATIENCE_S = 2,
    PARTING_PATIENCE_S = 5,
    BURST = 50, /* requests, after which a client is held to one each REQUEST_GAP */
};

#define REQUEST_GAP 0.002 /* s */

struct client {
    struct daemon *daemon;
    struct channel channel; /* its thread's, but the server closes the descriptor */
    pthread_t thread;
    long arrival;
    bool seated, leaving;
    atomic_bool done;
};

struct server {
    struct daemon *daemon;
    struct client clients[SEATS];
    long arrivals, ticks_seen;
};

static void *converse(void *context)
{
    struct client *client = context;
    struct error error = {0};
    size_t length = 0;
    double paced = 0;
    for (const char *line; (line = channel_read(&client->channel, &length, &error));) {
        if (length > 0 &&
            !channel_send(&client->channel, answer(client->daemon, client, line, length)))
            break;
        paced = greater(paced, clock_now() - BURST * REQUEST_GAP) + REQUEST_GAP;
        clock_sleep_until(paced);
    }
    if (error.status == STATUS_BAD_INPUT)
        channel_send(&client->channel, refusal(&error));
    int fd = client->channel.fd;
    channel_free(&client->channel);
    atomic_store(&client->done, true);
    shutdown(fd, SHUT_RDWR); /* wakes the server */
    return NULL;
}

static void unseat(struct client *client)
{
    close(client->channel.fd);
    client->seated = false;
}

/* So that `stop` always finds a seat, the oldest client gives way, unless it is moving the arm. */
static void make_way(struct server *server)
{
    pthread_mutex_lock(&server->daemon->lock);
    const void *mover = server->daemon->job_owner;
    pthread_mutex_unlock(&server->daemon->lock);
    struct client *oldest = NULL;
    int staying = 0;
    for (struct client *client = server->clients; client < server->clients + SEATS; client++) {
        if (!client->seated || client->leaving)
            continue;
        staying++;
        if (client != mover && (!oldest || client->arrival < oldest->arrival))
            oldest = client;
    }
    if (staying > CLIENTS_MAX && oldest)
        shutdown(oldest->channel.fd, SHUT_RDWR);
}

static struct client *free_seat(struct server *server)
{
    for (struct client *client = server->clients; client < server->clients + SEATS; client++)
        if (!client->seated)
            return client;
    return NULL;
}

static void admit(struct server *server, struct client *client, int listener)
{
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    if (fd < 0)
        return;
    struct timeval patience = {SEND_PATIENCE_S, 0};
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    *client = (struct client){
        .daemon = server->daemon, .channel.fd = fd, .arrival = server->arrivals++, .seated = true};
    if (pthread_create(&client->thread, NULL, converse, client) != 0)
        unseat(client);
    make_way(server);
}

/* A client that has gone may have asked for a move that has yet to begin, so this keeps at it. */
static bool see_off(struct server *server)
{
    bool any = false;
    for (struct client *client = server->clients; client < server->clients + SEATS; client++) {
        if (!client->seated || !client->leaving)
            continue;
        daemon_lose_client(server->daemon, client);
        if (atomic_load(&client->done)) {
            pthread_join(client->thread, NULL);
            unseat(client);
        }
        any |= client->seated;
    }
    return any;
}

static void feed_watchdog(struct server *server)
{
    struct snapshot now;
    loop_view(&server->daemon->loop, &now);
    if (now.ticks - server->ticks_seen < (long)(server->daemon->loop.rate / 4))
        return;
    server->ticks_seen = now.ticks;
    sd_notify(0, "WATCHDOG=1");
}

/* One round of waiting. False when the daemon is to end. */
static bool attend(struct server *server, int listener, int ending)
{
    bool any_leaving = see_off(server);
    struct client *seat = free_seat(server);
    struct pollfd waits[SEATS + 2] = {[SEATS] = {seat ? listener : -1, POLLIN, 0},
                                      [SEATS + 1] = {ending, POLLIN, 0}};
    for (int i = 0; i < SEATS; i++) /* a hang-up is reported unasked */
        waits[i].fd = server->clients[i].seated && !server->clients[i].leaving
                          ? server->clients[i].channel.fd
                          : -1;
    poll(waits, COUNT_OF(waits), any_leaving ? 2 : WATCHDOG_MS);
    for (int i = 0; i < SEATS; i++)
        server->clients[i].leaving |= waits[i].revents != 0;
    if (seat && waits[SEATS].revents)
        admit(server, seat, listener);
    feed_watchdog(server);
    return !waits[SEATS + 1].revents;
}

bool serve(struct daemon *daemon, int listener, int ending)
{
    struct server *server = allocated(calloc(1, sizeof *server));
    server->daemon = daemon;
    sd_notify(0, "READY=1");
    while (attend(server, listener, ending))
        continue;
    sd_notify(0, "STOPPING=1");
    daemon_wind_down(daemon);
    for (struct client *client = server->clients; client < server->clients + SEATS; client++) {
        client->leaving = true;
        if (client->seated)
            shutdown(client->channel.fd, SHUT_RD); /* a stopped trial still gets its verdict */
    }
    for (double until = clock_now() + PARTING_PATIENCE_S; see_off(server);
         clock_sleep_until(clock_now() + 0.005))
        if (clock_now() > until)
            return false;
    free(server);
    return true;
}
