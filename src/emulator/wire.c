/* Bytes take their time on the wire, and can be made to go wrong. */
#include "emulator/wire.h"

#include <arpa/inet.h>
#include <asm/termbits.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/clock.h"

enum { CHUNKS_MAX = 64 };

/* Only a link is removed, never a user's file. */
static void remove_link(const struct wire *wire)
{
    if (!wire->tcp && readlink(wire->place.port, &(char){0}, 1) > 0)
        unlink(wire->place.port);
}

static bool plug_pty(struct wire *wire)
{
    char slave[PORT_SIZE];
    struct termios2 raw = {.c_cflag = CS8 | CREAD | CLOCAL | B9600};
    snprintf(wire->place.port, PORT_SIZE, "%s/%s", wire->world->directory, wire->name);
    remove_link(wire);
    wire->fd = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC);
    if (wire->fd < 0 || unlockpt(wire->fd) != 0 || ptsname_r(wire->fd, slave, sizeof slave) != 0)
        return false;
    wire->standby = open(slave, O_RDWR | O_NOCTTY | O_CLOEXEC);
    return ioctl(wire->standby, TCSETS2, &raw) == 0 && symlink(slave, wire->place.port) == 0;
}

static bool plug_tcp(struct wire *wire)
{
    struct sockaddr_in address = {AF_INET, htons(wire->tcp_port), {htonl(INADDR_LOOPBACK)}, {0}};
    socklen_t size = sizeof address;
    wire->standby = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    setsockopt(wire->standby, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    setsockopt(wire->standby, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)); /* is inherited */
    if (bind(wire->standby, (struct sockaddr *)&address, size) != 0 ||
        listen(wire->standby, 4) != 0 ||
        getsockname(wire->standby, (struct sockaddr *)&address, &size) != 0)
        return false;
    wire->tcp_port = ntohs(address.sin_port);
    snprintf(wire->place.port, PORT_SIZE, "tcp://127.0.0.1:%d", wire->tcp_port);
    return true;
}

static bool plug(struct wire *wire)
{
    return wire->standby >= 0 || (wire->tcp ? plug_tcp(wire) : plug_pty(wire));
}

static void hang_up(struct wire *wire)
{
    close(wire->fd);
    wire->fd = -1;
    while (ring_peek(&wire->said))
        ring_drop(&wire->said);
    wire->quiet_at = 0;
    wire->received.start = wire->received.end;
}

static void unplug(struct wire *wire)
{
    remove_link(wire);
    hang_up(wire);
    close(wire->standby);
    wire->standby = -1;
}

bool wire_open(struct world *world, const struct emulation *emulation,
               const struct bus_place *place, const char *name, struct error *error)
{
    size_t index = 0;
    while (world->wires[index])
        index++;
    struct wire *wire = world->wires[index] = allocated(calloc(1, emulation->size));
    *wire = (struct wire){emulation, world, *place, .fd = -1, .standby = -1};
    wire->tcp = port_is_tcp(place->port) && strcmp(place->driver->name, "modbus") == 0;
    wire->random = random_seeded(1, index);
    snprintf(wire->name, sizeof wire->name, "%s", name);
    ring_init(&wire->heard, sizeof(struct chunk), CHUNKS_MAX);
    ring_init(&wire->said, sizeof(struct chunk), CHUNKS_MAX);
    if (!plug(wire))
        return FAIL(error, STATUS_RIG_FAULT, "%s cannot be made: %s.", wire->place.port,
                    strerror(errno));
    return emulation->start(wire, error);
}

void wire_close(struct wire *wire)
{
    if (wire->emulation->stop)
        wire->emulation->stop(wire);
    unplug(wire);
    ring_free(&wire->heard);
    ring_free(&wire->said);
    free(wire);
}

/* 0 on TCP. */
static int host_baud(const struct wire *wire)
{
    struct termios2 settings = {0};
    if (!wire->tcp)
        ioctl(wire->standby, TCGETS2, &settings);
    return (int)settings.c_ospeed;
}

static double time_on_wire(const struct wire *wire, const struct chunk *chunk)
{
    struct serial_format format = {chunk->baud, wire->format.parity, wire->format.two_stop_bits};
    return wire->tcp || !chunk->baud ? 0 : serial_wire_time(format, chunk->count);
}

static void send_chunk(struct wire *wire, struct chunk *chunk, double delay)
{
    struct wire_troubles *provoked = &wire->provoked;
    /* A reply is timed from its request, not from when we woke to it. */
    double now = wire->receiving ? wire->receiving->due : wire->world->now;
    chunk->baud = wire->format.baud ? wire->format.baud
                  : wire->receiving ? wire->receiving->baud
                                    : host_baud(wire);
    wire->quiet_at = greater(now, wire->quiet_at) + delay + time_on_wire(wire, chunk);
    if (provoked->drop-- >= 1 || wire->fd < 0)
        return;
    if (provoked->corrupt-- >= 1 || random_between(&wire->random, 0, 1) < provoked->noise) {
        uint64_t bits = random_bits(&wire->random);
        chunk->bytes[(bits >> 3) % chunk->count] ^= (uint8_t)(1 << (bits & 7));
    }
    chunk->due = wire->quiet_at + provoked->latency + provoked->late;
    provoked->late = 0;
    ring_commit(&wire->said);
}

void wire_send(struct wire *wire, const void *bytes, size_t count, double delay)
{
    struct chunk *chunk = NULL;
    for (size_t sent = 0; sent < count && (chunk = ring_slot(&wire->said)); sent += CHUNK_SIZE) {
        chunk->count = count - sent < CHUNK_SIZE ? count - sent : CHUNK_SIZE;
        memcpy(chunk->bytes, (const uint8_t *)bytes + sent, chunk->count);
        send_chunk(wire, chunk, sent ? 0 : delay);
    }
}

void wire_feed_imu(struct wire *wire, double rate,
                   void (*send)(void *self, const struct imu_sample *sample))
{
    const double soonest = 2e-4, longest_queue = 0.05; /* s */
    struct world *world = wire->world;
    double simulated = world->settings.rig.imu.rate;
    for (int i = 0; i < world->sensors.imu_count; i++) {
        wire->imu_time = world->sensors.imu[i].time;
        wire->imu_owed += rate / simulated;
        int due = (int)(wire->imu_owed + 1e-9);
        for (wire->imu_owed -= due; due > 0 && wire->imu_time >= wire->deaf_until; due--)
            if (wire->quiet_at <= world->now + longest_queue)
                send(wire, &world->sensors.imu[i]);
    }
    double next = greater(wire->imu_time + 1 / simulated, world->now + soonest);
    world->next_step = lesser(world->next_step, next);
}

void wire_take(struct wire *wire)
{
    struct chunk *chunk = ring_slot(&wire->heard);
    if (wire->fd < 0)
        wire->fd = accept4(wire->standby, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (wire->fd < 0 || !chunk)
        return;
    chunk->written = clock_now();
    ssize_t count = read(wire->fd, chunk->bytes, sizeof chunk->bytes);
    if (wire->tcp && (count == 0 || (count < 0 && errno != EAGAIN)))
        hang_up(wire);
    if (count <= 0)
        return;
    chunk->count = (size_t)count;
    chunk->baud = host_baud(wire);
    wire->heard_until = chunk->due =
        greater(chunk->written, wire->heard_until) + time_on_wire(wire, chunk);
    ring_commit(&wire->heard);
}

static void hand_to_device(struct wire *wire, const struct chunk *chunk, double now)
{
    world_advance(wire->world, now);
    wire->world->asked = chunk->written;
    if (now < wire->deaf_until ||
        (!wire->tcp && wire->format.baud && chunk->baud != wire->format.baud))
        return;
    scanner_add(&wire->received, chunk->bytes, chunk->count);
    wire->receiving = chunk;
    wire->emulation->receive(wire);
    wire->receiving = NULL;
}

/* With no host reading, the port's buffer fills and bytes are lost, as on a real one. */
static void hand_to_host(struct wire *wire, struct chunk chunk)
{
    if (!wire->tcp && chunk.baud != host_baud(wire))
        for (size_t i = 0; i < chunk.count; i++)
            chunk.bytes[i] = (uint8_t)random_bits(&wire->random) & 0xF8;
    ssize_t written = wire->tcp ? send(wire->fd, chunk.bytes, chunk.count, MSG_NOSIGNAL)
                                : write(wire->fd, chunk.bytes, chunk.count);
    (void)written;
}

double wire_deliver(struct wire *wire, double now)
{
    double next = INFINITY;
    for (int to_host = 0; to_host <= 1; to_host++) {
        struct ring *queue = to_host ? &wire->said : &wire->heard;
        const struct chunk *chunk = NULL;
        for (; (chunk = ring_peek(queue)) && chunk->due <= now; ring_drop(queue)) {
            if (wire->world->request.tap)
                wire->world->request.tap(wire->name, to_host, chunk->bytes, chunk->count);
            if (to_host)
                hand_to_host(wire, *chunk);
            else
                hand_to_device(wire, chunk, now);
        }
        next = chunk ? lesser(next, chunk->due) : next;
    }
    return next;
}

bool wire_provoke(struct wire *wire, const char *line)
{
    struct wire_troubles *set = &wire->provoked;
    bool unplugs = line_is(line, "unplug", 0, NULL);
    if (unplugs)
        unplug(wire);
    return unplugs || (line_is(line, "plug", 0, NULL) && plug(wire)) ||
           line_is(line, "corrupt", 1, &set->corrupt) || line_is(line, "drop", 1, &set->drop) ||
           line_is(line, "noise", 1, &set->noise) || line_is(line, "late", 1, &set->late) ||
           line_is(line, "latency", 1, &set->latency);
}
