/* One port of the virtual rig: bytes take their time on the wire, and can be made to go wrong. */
#include <arpa/inet.h>
#include <asm/termbits.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"
#include "emulator/inside.h"
#include "math/random.h"

enum { CHUNK_SIZE = 4096, CHUNKS_MAX = 64, QUEUED_MAX = 4096 };

struct chunk {
    double written, due; /* s */
    int baud;            /* of the sender */
    size_t count;
    uint8_t bytes[CHUNK_SIZE];
};

struct wire {
    struct emulator *emulator;
    char name[NAME_SIZE], port[PORT_SIZE];
    struct serial_format format;
    wire_receiver *receive;
    void *context;
    int fd;      /* the pseudo-terminal's master, or the TCP client; -1 while there is none */
    int standby; /* its slave, held open so that the master never hangs up; or the listener */
    bool tcp;
    uint16_t tcp_port;
    struct ring heard, said;
    size_t queued;
    double heard_until, quiet_at; /* s */
    const struct chunk *receiving;

    /* Provoked. */
    int corrupt, drop;    /* how many of the next sends */
    double noise;         /* share of sends that are corrupted */
    double late, latency; /* of the next send, and of all, s */
    struct random random;
};

static bool plug_pty(struct wire *wire)
{
    char slave[PORT_SIZE];
    struct termios2 raw = {.c_cflag = CS8 | CREAD | CLOCAL | B9600};
    wire->fd = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (wire->fd < 0 || unlockpt(wire->fd) != 0 || ptsname_r(wire->fd, slave, sizeof slave) != 0)
        return false;
    wire->standby = open(slave, O_RDWR | O_NOCTTY | O_CLOEXEC);
    char stale[1]; /* only a link is replaced, never a user's file */
    if (readlink(wire->port, stale, sizeof stale) > 0)
        unlink(wire->port);
    return wire->standby >= 0 && ioctl(wire->standby, TCSETS2, &raw) == 0 &&
           symlink(slave, wire->port) == 0;
}

static bool plug_tcp(struct wire *wire)
{
    struct sockaddr_in address = {AF_INET, htons(wire->tcp_port), {htonl(INADDR_LOOPBACK)}, {0}};
    socklen_t size = sizeof address;
    wire->standby = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    setsockopt(wire->standby, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (bind(wire->standby, (struct sockaddr *)&address, size) != 0 ||
        listen(wire->standby, 4) != 0 ||
        getsockname(wire->standby, (struct sockaddr *)&address, &size) != 0)
        return false;
    wire->tcp_port = ntohs(address.sin_port);
    snprintf(wire->port, sizeof wire->port, "tcp://127.0.0.1:%d", wire->tcp_port);
    return true;
}

static bool plug(struct wire *wire)
{
    return wire->standby >= 0 || (wire->tcp ? plug_tcp(wire) : plug_pty(wire));
}

static void hang_up(struct wire *wire)
{
    if (wire->fd >= 0)
        close(wire->fd);
    wire->fd = -1;
    while (ring_peek(&wire->said))
        ring_drop(&wire->said);
    wire->queued = 0;
    wire->quiet_at = 0;
}

static void unplug(struct wire *wire)
{
    char target[1];
    if (!wire->tcp && readlink(wire->port, target, sizeof target) > 0)
        unlink(wire->port);
    hang_up(wire);
    if (wire->standby >= 0)
        close(wire->standby);
    wire->standby = -1;
}

static struct wire *add_wire(struct emulator *emulator, const char *name, struct wire model,
                             struct error *error)
{
    struct wire *wire = allocated(malloc(sizeof *wire));
    *wire = model;
    wire->emulator = emulator;
    wire->fd = wire->standby = -1;
    wire->random = random_seeded(1, (uint64_t)emulator->wire_count);
    snprintf(wire->name, sizeof wire->name, "%s", name);
    snprintf(wire->port, sizeof wire->port, "%s/%s", emulator->directory, name);
    ring_init(&wire->heard, sizeof(struct chunk), CHUNKS_MAX);
    ring_init(&wire->said, sizeof(struct chunk), CHUNKS_MAX);
    emulator->wires[emulator->wire_count++] = wire;
    if (!plug(wire)) {
        error_set(error, STATUS_RIG_FAULT, "%s cannot be made: %s.", wire->port, strerror(errno));
        return NULL;
    }
    if (strcmp(name, "arm") == 0 || strcmp(name, "imu") == 0)
        emulator_set(emulator, "%s.port=%s", name, wire->port);
    return wire;
}

struct wire *wire_serial(struct emulator *emulator, const char *name, struct serial_format format,
                         wire_receiver *receive, void *context, struct error *error)
{
    struct wire model = {.format = format, .receive = receive, .context = context};
    return add_wire(emulator, name, model, error);
}

struct wire *wire_tcp(struct emulator *emulator, const char *name, wire_receiver *receive,
                      void *context, struct error *error)
{
    struct wire model = {.tcp = true, .receive = receive, .context = context};
    return add_wire(emulator, name, model, error);
}

void wire_close(struct wire *wire)
{
    unplug(wire);
    ring_free(&wire->heard);
    ring_free(&wire->said);
    free(wire);
}

const char *wire_name(const struct wire *wire)
{
    return wire->name;
}

const char *wire_port(const struct wire *wire)
{
    return wire->port;
}

void wire_set_baud(struct wire *wire, int baud)
{
    wire->format.baud = wire->tcp ? 0 : baud;
}

int wire_host_baud(const struct wire *wire)
{
    struct termios2 settings = {0};
    if (wire->receiving)
        return wire->receiving->baud;
    if (!wire->tcp)
        ioctl(wire->standby, TCGETS2, &settings);
    return (int)settings.c_ospeed;
}

double wire_quiet_at(const struct wire *wire)
{
    return greater(wire->quiet_at, wire->heard_until);
}

static double time_on_wire(const struct wire *wire, int baud, size_t count)
{
    struct serial_format format = wire->format;
    format.baud = baud;
    return wire->tcp || !baud ? 0 : serial_wire_time(format, count);
}

static void spoil(struct wire *wire, struct chunk *chunk)
{
    if (wire->corrupt > 0 || random_between(&wire->random, 0, 1) < wire->noise) {
        uint64_t bits = random_bits(&wire->random);
        chunk->bytes[(bits >> 3) % chunk->count] ^= (uint8_t)(1 << (bits & 7));
        wire->corrupt -= wire->corrupt > 0;
    }
    chunk->due += wire->latency + wire->late;
    wire->late = 0;
}

bool wire_send(struct wire *wire, const void *bytes, size_t count, double delay)
{
    struct chunk *chunk = ring_slot(&wire->said);
    if (!chunk || !count || wire->queued + count > QUEUED_MAX)
        return false;
    /* A reply is timed from its request, not from when we woke to it. */
    double now = wire->receiving ? wire->receiving->due : wire->emulator->world.now;
    chunk->baud = wire->format.baud ? wire->format.baud : wire_host_baud(wire);
    wire->quiet_at = greater(now, wire->quiet_at) + delay + time_on_wire(wire, chunk->baud, count);
    if (wire->drop > 0 || wire->fd < 0) {
        wire->drop -= wire->drop > 0;
        return true;
    }
    chunk->due = wire->quiet_at;
    chunk->count = count;
    memcpy(chunk->bytes, bytes, count);
    spoil(wire, chunk);
    wire->queued += count;
    ring_commit(&wire->said);
    return true;
}

struct pollfd wire_watch(struct wire *wire)
{
    bool room = ring_slot(&wire->heard);
    return (struct pollfd){wire->fd >= 0 ? wire->fd : wire->standby, room ? POLLIN : 0, 0};
}

static void accept_client(struct wire *wire)
{
    wire->fd = accept4(wire->standby, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (wire->fd < 0)
        return;
    setsockopt(wire->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    wire->receive(wire->context, wire, NULL, 0);
}

void wire_take(struct wire *wire, double now)
{
    struct chunk *chunk = ring_slot(&wire->heard);
    if (wire->fd < 0)
        accept_client(wire);
    if (wire->fd < 0 || !chunk)
        return;
    ssize_t count = read(wire->fd, chunk->bytes, sizeof chunk->bytes);
    if (wire->tcp && (count == 0 || (count < 0 && errno != EAGAIN)))
        hang_up(wire);
    if (count <= 0)
        return;
    chunk->count = (size_t)count;
    chunk->baud = wire_host_baud(wire);
    chunk->written = now;
    chunk->due = greater(now, wire->heard_until) + time_on_wire(wire, chunk->baud, chunk->count);
    wire->heard_until = chunk->due;
    ring_commit(&wire->heard);
}

double wire_due(struct wire *wire)
{
    const struct chunk *heard = ring_peek(&wire->heard);
    const struct chunk *said = ring_peek(&wire->said);
    return lesser(heard ? heard->due : INFINITY, said ? said->due : INFINITY);
}

/* With no host reading, the port's buffer fills and bytes are lost, as on a real one. */
static void write_to_host(struct wire *wire, const struct chunk *chunk)
{
    uint8_t garbage[CHUNK_SIZE];
    const uint8_t *bytes = chunk->bytes;
    if (!wire->tcp && chunk->baud != wire_host_baud(wire)) {
        for (size_t i = 0; i < chunk->count; i++)
            garbage[i] = (uint8_t)random_bits(&wire->random) & 0xF8;
        bytes = garbage;
    }
    ssize_t written = wire->tcp ? send(wire->fd, bytes, chunk->count, MSG_NOSIGNAL)
                                : write(wire->fd, bytes, chunk->count);
    (void)written;
}

static void tap(const struct wire *wire, const struct chunk *chunk, bool to_host, double now)
{
    const struct emulator_request *request = &wire->emulator->request;
    if (request->tap)
        request->tap(request->context,
                     &(struct crossing){wire->name, to_host, chunk->bytes, chunk->count, now});
}

void wire_deliver(struct wire *wire, double now)
{
    const struct chunk *chunk = NULL;
    while ((chunk = ring_peek(&wire->heard)) && chunk->due <= now) {
        tap(wire, chunk, false, now);
        world_advance(wire->emulator, now);
        wire->emulator->world.asked = chunk->written;
        wire->receiving = chunk;
        if (!wire->format.baud || chunk->baud == wire->format.baud)
            wire->receive(wire->context, wire, chunk->bytes, chunk->count);
        wire->receiving = NULL;
        ring_drop(&wire->heard);
    }
    while ((chunk = ring_peek(&wire->said)) && chunk->due <= now) {
        tap(wire, chunk, true, clock_now());
        write_to_host(wire, chunk);
        wire->queued -= chunk->count;
        ring_drop(&wire->said);
    }
}

void wire_calm(struct wire *wire)
{
    wire->corrupt = wire->drop = 0;
    wire->noise = wire->late = wire->latency = 0;
    plug(wire);
}

bool wire_provoke(struct wire *wire, const char *line)
{
    double n = 0;
    if (provocation_is(line, "plug", 0, &n))
        return plug(wire);
    if (provocation_is(line, "unplug", 0, &n))
        unplug(wire);
    else if (provocation_is(line, "corrupt", 1, &n))
        wire->corrupt = (int)n;
    else if (provocation_is(line, "drop", 1, &n))
        wire->drop = (int)n;
    else if (provocation_is(line, "noise", 1, &n))
        wire->noise = n;
    else if (provocation_is(line, "late", 1, &n))
        wire->late = n;
    else if (provocation_is(line, "latency", 1, &n))
        wire->latency = n;
    else
        return false;
    return true;
}
