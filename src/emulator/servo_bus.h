/* Emulated servos on one wire: what Feetech and Dynamixel have in common. */
#pragma once

#include "devices/chain/chain.h"
#include "emulator/wire.h"

enum { UNIT_REGISTERS = 256, UNIT_SILENT = -1 };

/* Bytes for, or of, consecutive registers. */
struct access {
    struct reg_span span;
    uint8_t bytes[PACKET_DATA_MAX];
};

/* One servo. */
struct servo_unit {
    struct world *world;
    int joint;   /* or GRIPPER */
    bool second; /* of a pair: only the first drives the simulated joint */
    uint8_t registers[UNIT_REGISTERS], stored[UNIT_REGISTERS];
    int stores; /* writes that reached EEPROM */

    double angle, load, voltage, temperature; /* as it senses them: rad, share of full, V, deg C */
    double zero;                              /* what its encoder reads at angle 0, ticks */
    double most_accel;                        /* of its own ramp, rad/s^2; infinite for none */
    struct ramp ramp;                         /* of a Dynamixel, in its own ticks */
    struct access deferred;                   /* a write that waits for an action */
    double heard;                             /* when a packet last came, s */
    double strained;                          /* since when it has been overloaded, s */
    double deaf_until;                        /* s */
    unsigned faults;                          /* in the family's own bits */
    bool mirrored;                            /* it is mounted so as to count against its joint */
    bool unpowered;
    bool undefined[UNIT_REGISTERS]; /* provoked: it refuses a read that touches these */
    bool no_fast_read;              /* provoked, whatever its firmware */
    double supply;                  /* provoked, in place of the rig's, V; or 0 */
};

struct unit_family {
    const struct dialect *dialect;
    int ram;       /* the register at which it begins */
    int shadow_id; /* that of an id whose writes to RAM it also takes; or 0 */
    bool waits;    /* in a sync read, for the servo before it, for ever; and has bulk ones */

    /* Fills its registers as the servo arrives, or as it is once set up. It has its id and baud. */
    void (*make)(struct servo_unit *unit, struct servo_calibration from_file);
    /* Sets RAM as at power-on; with `hold`, as a host left it holding `goal` (rad). */
    void (*power_on)(struct servo_unit *unit, bool hold, double goal);
    /* Updates the feedback registers and the protections. True if its drive changed. */
    bool (*sense)(struct servo_unit *unit);
    /* Gives the error for the reply, or 0. */
    int (*write)(struct servo_unit *unit, struct reg_span span, const uint8_t *bytes);
    /* Completes the reply that has this span's data. Gives its delay, s, or UNIT_SILENT. */
    double (*answer)(const struct servo_unit *unit, enum instruction instruction,
                     struct reg_span span, struct packet *reply);
    struct sim_drive (*drive)(const struct servo_unit *unit);
};

struct servo_bus {
    struct wire wire;
    struct world *world; /* the wire's, or a leader's own */
    const struct unit_family *family;
    struct servo_unit units[CHAIN_MAX], *end;
    double last_byte;     /* s */
    double jaws_time;     /* s */
    bool no_cup, holding; /* none stands between the jaws; they are closed on it */
};

extern const struct unit_family feetech_units;

/* An emulation's operations, if its `family` is a struct unit_family. */
bool servo_bus_start(void *self, struct error *error);
void servo_bus_receive(void *self);
void servo_bus_step(void *self);
bool servo_bus_provoke(void *self, const char *line);

#define SERVO_BUS_OPS                                                                              \
    .size = sizeof(struct servo_bus), .receive = servo_bus_receive, .step = servo_bus_step,        \
    .provoke = servo_bus_provoke

/* Restarts it from what is stored. */
void unit_restart(struct servo_bus *bus, struct servo_unit *unit);

/* After its registers have changed: has the simulated joint follow them. */
void unit_act(struct servo_bus *bus, struct servo_unit *unit);

/* Whether its load has been above `threshold` for `time`, s. Call it at every step. */
bool unit_overloaded(struct servo_unit *unit, double threshold, double time);

static inline uint32_t unit_get(const struct servo_unit *unit, int address, int size)
{
    return word_at(unit->registers + address, (size_t)size);
}

/* Rounded, and in two's complement. */
static inline void unit_put(struct servo_unit *unit, int address, int size, double value)
{
    word_put(unit->registers + address, (size_t)size, (uint64_t)llround(value));
}

static inline bool span_covers(struct reg_span span, int address)
{
    return address >= span.address && address < span.address + span.size;
}
