/*
 * What the emulation of a device family provides, and what it may use. It is one file in this
 * folder and one row in emulator.c. Everything runs in one thread, on the time of clock_now().
 */
#pragma once

#include "devices/driver.h"
#include "settings/settings.h"

struct emulator;
struct wire;

/* The simulated rig, brought up to the present before any call into an emulation. */
struct world {
    const struct settings *settings;
    bool factory;       /* devices start as they arrive, not set up */
    bool parked;        /* the arm starts limp; else it holds `drives`, gripping the cup */
    const char *leader; /* the file that a leader arm plays, or NULL */
    struct plant *plant;
    struct sensors sensors;              /* joints as they are now; IMU samples new in this step */
    struct sim_drive drives[MAX_JOINTS]; /* as last given to world_drive() */
    bool unpowered;                      /* the supply is too low for any servo to run */
    unsigned muted;                      /* mask of joints whose servos send nothing */
    double imu_owed, imu_time;           /* samples; and the time of the last, s */
    double now;
    double asked;        /* when the host wrote the bytes that are being received, s */
    struct notes answer; /* to a provocation, for those that have one */
};

/* Acts one servo delay after the host asked, less what the device's own ramp makes of that, s. */
void world_drive(struct world *world, int joint, const struct sim_drive *drive, double ramp_lag);

/* Hands over this step's IMU samples, thinned or repeated to `rate`. Gives the time of the next. */
double world_feed_imu(struct world *world, double rate,
                      void (*take)(void *context, const struct imu_sample *sample), void *context);

struct emulation {
    const char *name; /* its driver's */
    enum device device;
    size_t size; /* of `self`, which starts as all zero */
    /* Makes its wires. */
    bool (*start)(void *self, struct emulator *emulator, struct world *world, struct error *error);
    void (*stop)(void *self); /* optional; also after a start that failed */
    /*
     * Optional. After each step of the world: take the new IMU samples, run timers. Gives the time
     * by which it wants the next step, or INFINITY. Steps are never more than 20 ms apart.
     */
    double (*step)(void *self);
    /* Optional. Carries out a line such as "mute 3", less the device's name. False if unknown. */
    bool (*provoke)(void *self, const char *line);
};

/* Bytes from the host, in whatever pieces they came. */
typedef void wire_receiver(void *context, struct wire *wire, const uint8_t *bytes, size_t count);

/*
 * A pseudo-terminal linked as DIR/`name`: "arm", "imu", "arm2"... While the host has set another
 * baud the device hears nothing, and the host gets garbage. Those named "arm" and "imu" go into the
 * rig file. NULL on failure.
 */
struct wire *wire_serial(struct emulator *emulator, const char *name, struct serial_format format,
                         wire_receiver *receive, void *context, struct error *error);

/* A listener on loopback, for one client at a time. A call with no bytes tells of a new client. */
struct wire *wire_tcp(struct emulator *emulator, const char *name, wire_receiver *receive,
                      void *context, struct error *error);

/* For the rig file: the link's path, or tcp://127.0.0.1:PORT. */
const char *wire_port(const struct wire *wire);

/*
 * Sends `delay` s after the wire falls quiet, which is after the request's own wire time. The host
 * gets the bytes when the last of them would arrive. False, with nothing sent, if 4 kB are queued.
 */
bool wire_send(struct wire *wire, const void *bytes, size_t count, double delay);

/* When all that is queued will have gone. */
double wire_quiet_at(const struct wire *wire);

/* The device's own baud, for all that it sends or hears from now on; 0 follows the host. */
void wire_set_baud(struct wire *wire, int baud);

/* That at which the bytes being received were sent. */
int wire_host_baud(const struct wire *wire);

/* Writes a file in the emulator's folder, and gives its path until the next call; else NULL. */
const char *emulator_file(struct emulator *emulator, const char *name, const char *text,
                          struct error *error);

/* Overrides a key in the rig file that the emulator writes: ("arm.port=%s", wire_port(wire)). */
__attribute__((format(printf, 2, 3))) void emulator_set(struct emulator *emulator,
                                                        const char *format, ...);

/* Whether the line is `verb` and then exactly `count` finite numbers, which it stores. */
bool provocation_is(const char *line, const char *verb, int count, double *numbers);
