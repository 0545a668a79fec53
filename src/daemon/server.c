#include "daemon/server.h"

#include <malloc.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/clock.h"
#include "daemon/channel.h"
#include "daemon/request.h"

enum {
    CLIENTS_MAX = 64,
    SPARE_CLIENTS = 16, /* for newcomers, while those they displace are leaving */
    SEATS = CLIENTS_MAX + SPARE_CLIENTS,
    WATCHDOG_MS = 500,
    SEND_PATIENCE_S = 2,
    PARTING_PATIENCE_S = 5,
    LARGE_BLOCK = 1 << 20, /* bytes */
    BURST = 50,            /* requests, after which a client is held to one each REQUEST_GAP */
};

#define REQUEST_GAP 0.002 /* s */

struct client {
    struct daemon *daemon;
    struct channel channel; /* its thread's, but the server closes the descriptor */
    pthread_t thread;
    bool leaving;
    atomic_bool done;
};

struct server {
    struct daemon *daemon;
    struct client *clients[SEATS]; /* the oldest first */
    int count;
    long ticks_seen;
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

/* So that `stop` always finds a seat, the oldest client gives way, unless it is moving the arm. */
static void make_way(struct server *server)
{
    HOLD_LOCK(&server->daemon->lock);
    int staying = 0, oldest = -1;
    for (int i = server->count - 1; i >= 0; i--) {
        const struct client *client = server->clients[i];
        staying += !client->leaving;
        oldest =
            client->leaving || client == server->daemon->job_owner ? oldest : client->channel.fd;
    }
    if (staying > CLIENTS_MAX)
        shutdown(oldest, SHUT_RDWR);
}

static void admit(struct server *server, int listener)
{
    struct timeval patience = {SEND_PATIENCE_S, 0};
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    struct client *client = allocated(malloc(sizeof *client));
    *client = (struct client){server->daemon, .channel.fd = fd};
    if (fd >= 0 && pthread_create(&client->thread, NULL, converse, client) == 0) {
        server->clients[server->count++] = client;
        make_way(server);
    } else {
        close(fd);
        free(client);
    }
}

/* A client that has gone may have asked for a move that has yet to begin, so this keeps at it. */
static bool see_off(struct server *server)
{
    bool any_leaving = false;
    int kept = 0;
    for (int i = 0; i < server->count; i++) {
        struct client *client = server->clients[i];
        if (client->leaving)
            daemon_lose_client(server->daemon, client);
        if (client->leaving && client->done) {
            pthread_join(client->thread, NULL);
            close(client->channel.fd);
            free(client);
        } else {
            server->clients[kept++] = client;
            any_leaving |= client->leaving;
        }
    }
    server->count = kept;
    return any_leaving;
}

/* One round of waiting. False when the daemon is to end. */
static bool attend(struct server *server, int listener, int ending)
{
    bool any_leaving = see_off(server);
    struct pollfd waits[SEATS + 2] = {{server->count < SEATS ? listener : -1, POLLIN, 0},
                                      {ending, POLLIN, 0}};
    for (int i = 0; i < server->count; i++) /* a hang-up is reported unasked */
        waits[2 + i].fd = server->clients[i]->leaving ? -1 : server->clients[i]->channel.fd;
    poll(waits, 2 + server->count, any_leaving ? 2 : WATCHDOG_MS);
    for (int i = 0; i < server->count; i++)
        server->clients[i]->leaving |= waits[2 + i].revents != 0;
    if (waits[0].revents)
        admit(server, listener);
    long ticks = loop_view(&server->daemon->loop).ticks;
    if (ticks - server->ticks_seen >= (long)(server->daemon->loop.rate / 4)) {
        server->ticks_seen = ticks;
        sd_notify(0, "WATCHDOG=1");
    }
    return !waits[1].revents;
}

bool serve(struct daemon *daemon, int listener, int ending)
{
    struct server server = {.daemon = daemon};
    /* Left to itself this limit rises, and each thread then keeps what a long line once took. */
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK);
    sd_notify(0, "READY=1");
    while (attend(&server, listener, ending))
        continue;
    sd_notify(0, "STOPPING=1");
    daemon_wind_down(daemon);
    for (int i = 0; i < server.count; i++) {
        server.clients[i]->leaving = true;
        shutdown(server.clients[i]->channel.fd,
                 SHUT_RD); /* a stopped trial still gets its verdict */
    }
    for (double until = clock_now() + PARTING_PATIENCE_S; see_off(&server) && clock_now() < until;)
        clock_sleep_until(clock_now() + 0.005);
    return server.count == 0;
}
