/* Emulated servos on one wire: what Feetech and Dynamixel have in common. */
#pragma once

#include "devices/chain/chain.h"
#include "emulator/emulation.h"

enum { UNIT_REGISTERS = 256, UNIT_SILENT = -1 };

/* One servo. */
struct servo_unit {
    int joint;   /* or GRIPPER */
    bool second; /* of a pair: only the first drives the simulated joint */
    uint8_t registers[UNIT_REGISTERS], stored[UNIT_REGISTERS];
    int stores; /* writes that reached EEPROM */

    double angle, load, voltage, temperature; /* as it senses them: rad, share of full, V, deg C */
    double zero;                              /* what its encoder reads at angle 0, ticks */
    double most_accel;                        /* of its own ramp, rad/s^2; infinite for none */
    struct ramp ramp;                         /* of a Dynamixel, in its own ticks */
    struct packet deferred; /* a write that waits for an action, unless it is empty */
    double heard;           /* when a packet last came, s */
    double strained;        /* since when it has been overloaded, s */
    double deaf_until;      /* s */
    unsigned faults;        /* in the family's own bits */
    bool mirrored;          /* it is mounted so as to count against its joint */
    bool unpowered;
    bool undefined[UNIT_REGISTERS]; /* provoked: it refuses a read that touches these */
    bool no_fast_read;              /* provoked, whatever its firmware */
    double supply;                  /* provoked, in place of the rig's, V; or 0 */
};

struct servo_bus;

struct unit_model {
    const struct dialect *dialect;
    const int *bauds;
    int id, baud;      /* their registers */
    int ram;           /* where it begins */
    uint8_t no_access; /* the status of a refused read */
    bool waits;        /* in a sync read, for the servo before it, for ever */

    /* Fills its registers as the servo arrives, or as it is once set up. */
    void (*make)(const struct servo_bus *bus, struct servo_unit *unit, int id);
    /* Sets RAM as at power-on; with `hold`, as a host left it holding `goal` (rad). */
    void (*power_on)(const struct servo_bus *bus, struct servo_unit *unit, bool hold, double goal);
    /* Updates the feedback registers and the protections. True if its drive changed. */
    bool (*sense)(struct servo_unit *unit, double now);
    /* Gives the error for the reply, or 0. */
    int (*write)(struct servo_unit *unit, struct reg_span span, const uint8_t *bytes);
    /* Fills in the reply's status and any data of a ping. Gives its delay, s, or UNIT_SILENT. */
    double (*answer)(const struct servo_unit *unit, enum instruction instruction,
                     struct packet *reply);
    struct sim_drive (*drive)(const struct servo_bus *bus, const struct servo_unit *unit);
    /* Optional: whether it also takes, and never answers, writes to this id. */
    bool (*shadows)(const struct servo_unit *unit, int id, struct reg_span span);
    /* Optional. */
    size_t (*encode_shared)(const struct packet *replies, int count, uint8_t frame[FRAME_MAX]);
};

struct servo_bus {
    const struct unit_model *model;
    struct world *world;
    struct wire *wire;
    struct scanner scanner;
    double last_byte; /* s */
    int count;
    struct servo_unit units[CHAIN_MAX];
    struct servo_calibration calibrations[GRIPPER + 1]; /* from arm.calibration; else all 0 */
    struct {
        double angle, time; /* rad, s */
        bool cup, holding;  /* one stands between the jaws; they are closed on it */
    } jaws;
};

extern const struct unit_model feetech_units;

/* Makes the world's servos, but no wire. */
bool servo_bus_fill(struct servo_bus *bus, const struct unit_model *model, struct world *world,
                    struct error *error);

/* An emulation's operations. */
bool servo_bus_start(struct servo_bus *bus, const struct unit_model *model,
                     struct emulator *emulator, struct world *world, struct error *error);
double servo_bus_step(void *self);
bool servo_bus_provoke(void *self, const char *line);

/* The code of the baud that the rig asks for, else of 1,000,000. */
uint8_t servo_bus_baud_code(const struct servo_bus *bus);

/* Restarts it from what is stored. */
void unit_restart(struct servo_bus *bus, struct servo_unit *unit);

/* Has the simulated joint follow its registers. */
void unit_act(struct servo_bus *bus, struct servo_unit *unit);

void servo_bus_receive(void *context, struct wire *wire, const uint8_t *bytes, size_t count);

uint32_t unit_get(const struct servo_unit *unit, int address, int size);
void unit_put(struct servo_unit *unit, int address, int size, uint32_t value);

/* Whether a write of this span reaches the register. */
bool span_covers(struct reg_span span, int address);

/* Whether its load has been above `threshold` for `time`, s. Call it at every step. */
bool unit_overloaded(struct servo_unit *unit, double threshold, double time, double now);
