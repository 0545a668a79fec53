#include "daemon/broadcast.h"

#include <arpa/inet.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "log/signals.h"

enum { BACKLOG = 256, DATAGRAM_MAX = 16384 };

#define DRAIN_PERIOD 0.02 /* s */

struct broadcast {
    struct ring records;
    struct sockaddr_in to;
    int fd;
    atomic_bool quit;
    pthread_t thread;
};

static void send_record(const struct broadcast *broadcast, const struct record *record)
{
    char datagram[DATAGRAM_MAX];
    json_t *values = signals_json(record);
    json_object_set_new(values, "timestamp", json_real(record->now));
    size_t size =
        json_dumpb(values, datagram, sizeof datagram, JSON_COMPACT | JSON_REAL_PRECISION(11));
    json_decref(values);
    if (size <= sizeof datagram)
        sendto(broadcast->fd, datagram, size, MSG_DONTWAIT, (const struct sockaddr *)&broadcast->to,
               sizeof broadcast->to);
}

static void *drain(void *context)
{
    struct broadcast *broadcast = context;
    while (!atomic_load(&broadcast->quit)) {
        for (const struct record *record; (record = ring_peek(&broadcast->records));
             ring_drop(&broadcast->records))
            send_record(broadcast, record);
        clock_sleep_until(clock_now() + DRAIN_PERIOD);
    }
    return NULL;
}

static bool parse_address(const char *text, struct sockaddr_in *address)
{
    char host[INET_ADDRSTRLEN + 1] = "127.0.0.1";
    const char *colon = strchr(text, ':');
    if (colon)
        snprintf(host, sizeof host, "%.*s", (int)(colon - text), text);
    char *end = NULL;
    long port = strtol(colon ? colon + 1 : text, &end, 10);
    *address = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    return !*end && port > 0 && port <= UINT16_MAX &&
           inet_pton(AF_INET, host, &address->sin_addr) == 1;
}

static void release(struct broadcast *broadcast)
{
    close(broadcast->fd);
    ring_free(&broadcast->records);
    free(broadcast);
}

struct broadcast *broadcast_open(const char *to, struct error *error)
{
    struct sockaddr_in address;
    if (!parse_address(to, &address)) {
        error_set(
            error, STATUS_BAD_INPUT,
            "--stream: \"%s\" is neither a port nor an address and port such as " BROADCAST_DEFAULT
            ".",
            to);
        return NULL;
    }
    struct broadcast *broadcast = allocated(calloc(1, sizeof *broadcast));
    broadcast->to = address;
    broadcast->fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    ring_init(&broadcast->records, sizeof(struct record), BACKLOG);
    int failure = pthread_create(&broadcast->thread, NULL, drain, broadcast);
    if (!failure)
        return broadcast;
    error_set(error, STATUS_RIG_FAULT, "--stream: its thread cannot start: %s.", strerror(failure));
    release(broadcast);
    return NULL;
}

struct ring *broadcast_ring(struct broadcast *broadcast)
{
    return &broadcast->records;
}

void broadcast_close(struct broadcast *broadcast)
{
    atomic_store(&broadcast->quit, true);
    pthread_join(broadcast->thread, NULL);
    release(broadcast);
}
