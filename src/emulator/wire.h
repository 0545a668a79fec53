/* One port of the virtual rig, and its emulation: one file, and one row in emulator.c. */
#pragma once

#include "emulator/world.h"

enum { CHUNK_SIZE = SCANNER_SIZE / 2 };

/* Bytes on their way. */
struct chunk {
    double written, due; /* s */
    int baud;            /* of the sender */
    size_t count;
    uint8_t bytes[CHUNK_SIZE];
};

/*
 * A pseudo-terminal, linked as DIR/`name`; or if its place is on TCP, a listener on loopback for
 * one client at a time. An emulation's own state, `self`, begins with one; the rest starts as
 * zeros.
 */
struct wire {
    const struct emulation *emulation;
    struct world *world;
    struct bus_place place; /* its port is the wire's own */
    char name[NAME_SIZE];   /* "arm", "arm2"..., "imu" or "leader" */
    bool tcp;

    /* The device's. At another baud than the host's it hears nothing, and the host gets garbage. */
    struct serial_format format; /* a baud of 0 follows the host */
    double deaf_until;           /* while it restarts, s */
    struct scanner received;
    const struct chunk *receiving; /* the newest of those bytes, during `receive` */

    int fd;      /* the pseudo-terminal's master, or the TCP client; -1 while there is none */
    int standby; /* its slave, held open so that the master never hangs up; or the listener */
    uint16_t tcp_port;
    struct ring heard, said;
    double heard_until, quiet_at; /* when all that is queued each way will have crossed, s */
    double imu_owed, imu_time;    /* samples; and the time of the last, s */

    struct wire_troubles {
        double corrupt, drop; /* how many of the next sends */
        double noise;         /* share of sends that are corrupted */
        double late, latency; /* of the next send, and of all, s */
    } provoked;
    struct random random;
};

struct emulation {
    const struct driver *driver;
    size_t size;        /* of `self` */
    const void *family; /* optional: for operations that several emulations share */
    bool (*start)(void *self, struct error *error);
    void (*receive)(void *self);
    /* After each step of the world. They are at most 20 ms apart, or it may lower `next_step`. */
    void (*step)(void *self);
    /* Optional. Carries out a line such as "mute 3", less the device's name. False if unknown. */
    bool (*provoke)(void *self, const char *line);
    void (*stop)(void *self); /* optional; also after a start that failed */
};

/* Adds a wire to the world, and starts its emulation. */
bool wire_open(struct world *world, const struct emulation *emulation,
               const struct bus_place *place, const char *name, struct error *error);
void wire_close(struct wire *wire);

/* Sends `delay` s after the wire falls quiet. The host gets all when the last byte arrives. */
void wire_send(struct wire *wire, const void *bytes, size_t count, double delay);

/* Hands over this step's IMU samples, thinned or repeated to `rate`, while the wire has room. */
void wire_feed_imu(struct wire *wire, double rate,
                   void (*send)(void *self, const struct imu_sample *sample));

void wire_take(struct wire *wire); /* what its descriptor has */
double wire_deliver(struct wire *wire,
                    double now); /* gives when it next has something to deliver */
bool wire_provoke(struct wire *wire, const char *line);
