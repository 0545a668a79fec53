#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "daemon/daemon.h"
#include "log/signals.h"

enum { BACKLOG = 256, DATAGRAM_MAX = 16384 };

#define DRAIN_PERIOD 0.02 /* s */

static void *drain(void *context)
{
    struct broadcast *broadcast = context;
    int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    char datagram[DATAGRAM_MAX];
    for (struct record record; broadcast->running; clock_sleep_until(clock_now() + DRAIN_PERIOD))
        while (ring_pop(&broadcast->records, &record)) {
            json_auto_t *values = signals_json(&record);
            json_object_set_new(values, "timestamp", json_real(record.now));
            size_t size = json_dumpb(values, datagram, sizeof datagram,
                                     JSON_COMPACT | JSON_REAL_PRECISION(11));
            if (size <= sizeof datagram)
                sendto(fd, datagram, size, 0, (struct sockaddr *)&broadcast->to,
                       sizeof broadcast->to);
        }
    close(fd);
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

bool broadcast_open(struct broadcast *broadcast, const char *to, struct error *error)
{
    if (!parse_address(to, &broadcast->to))
        return FAIL(error, STATUS_BAD_INPUT,
                    "--stream: \"%s\" is neither a port nor an address and port such as %s.", to,
                    BROADCAST_DEFAULT);
    ring_init(&broadcast->records, sizeof(struct record), BACKLOG);
    broadcast->running = true;
    broadcast->running = thread_start(&broadcast->thread, "stream", drain, broadcast, error);
    return broadcast->running;
}

void broadcast_close(struct broadcast *broadcast)
{
    if (atomic_exchange(&broadcast->running, false))
        pthread_join(broadcast->thread, NULL);
    ring_free(&broadcast->records);
}
