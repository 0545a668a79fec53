/* An emulated closed-loop stepper drive: its motor, and the families that put registers on it. */
#pragma once

#include "emulator/modbus_server.h"

enum { LEADSHINE_REGISTERS = 0x6208 };

struct stepper {
    struct world *world;
    int joint, unit, baud;
    double gear;
    double zero; /* the joint's angle where it was switched on, rad */
    bool on, moving;
    double position, goal; /* of the motor, in turns since then */
    bool stalled;
    bool drops_target, tears; /* once */
    double deaf_until;
    struct mks_state {
        bool modbus_on, tripped, guards_stall;
        int mode;
        double watchdog, commanded_at; /* s */
    } mks;
    struct leadshine_state {
        uint16_t registers[LEADSHINE_REGISTERS], saved_pulses, saved_input;
        bool target_waits;  /* it runs when torque next comes on */
        double switches_at; /* when a change of its forced enable takes effect */
    } leadshine;
};

struct stepper_family {
    const char *map;
    double turnaround, recovery;                           /* as in struct modbus_server */
    void (*power_on)(struct stepper *stepper, bool first); /* else after a loss of power */
    enum answer (*serve)(struct stepper *stepper, struct exchange *exchange);
    void (*overhear)(struct stepper *stepper, struct wire *wire); /* optional: its own protocol */
    void (*step)(struct stepper *stepper);
};

extern const struct stepper_family mks_family, leadshine_family;

/* Coming on, it holds where it is. */
void stepper_switch(struct stepper *stepper, bool on);

/* Speed in rpm, ramp in rpm/s. Does nothing while it is off. */
void stepper_move(struct stepper *stepper, double turns, double speed, double ramp);
void stepper_halt(struct stepper *stepper);

/* It counts from here. */
void stepper_zero(struct stepper *stepper);

/* The low `count` words of a position, high word first, torn if that has been asked for. */
void stepper_put_counts(struct stepper *stepper, double counts, int count, uint16_t *words);
