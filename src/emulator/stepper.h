/* An emulated closed-loop stepper drive: its motor, and the families that put registers on it. */
#pragma once

#include "emulator/modbus_server.h"

struct mks_state {
    bool modbus_on;
    int mode;
    double watchdog, commanded_at; /* s */
    bool tripped;
    bool guards_stall;
};

struct leadshine_state {
    uint16_t pulses, input_function, saved_pulses, saved_input_function;
    uint16_t forced_on, save_result;
    uint16_t path[8], mapped[10];
    bool target_waits;  /* it runs when torque next comes on */
    double switches_at; /* when a change of `forced_on` takes effect */
};

struct stepper {
    struct world *world;
    int joint, unit, baud;
    double gear;
    double zero; /* the joint's angle where it was switched on, rad */
    bool stalled;
    bool drops_target, tears; /* once */
    double deaf_until;
    union {
        struct mks_state mks;
        struct leadshine_state leadshine;
    };
};

struct stepper_family {
    const char *map;
    double turnaround, recovery; /* as in struct modbus_server */
    void (*start)(struct stepper *stepper);
    void (*restart)(struct stepper *stepper); /* after a loss of power */
    enum answer (*serve)(struct stepper *stepper, struct exchange *exchange);
    void (*overhear)(struct stepper *stepper, struct wire *wire, const uint8_t *bytes,
                     size_t count);
    void (*step)(struct stepper *stepper);
};

extern const struct stepper_family mks_family, leadshine_family;

bool stepper_is_on(const struct stepper *stepper);
bool stepper_is_moving(const struct stepper *stepper);

/* Of the motor, in turns since it was switched on. */
double stepper_position(const struct stepper *stepper);
double stepper_goal(const struct stepper *stepper);

/* Coming on, it holds where it is. */
void stepper_switch(struct stepper *stepper, bool on);

/* Speed in rpm, ramp in rpm/s. Does nothing while it is off. */
void stepper_move(struct stepper *stepper, double turns, double speed, double ramp);
void stepper_halt(struct stepper *stepper);

/* The low `count` words of a position, high word first, torn if that has been asked for. */
void stepper_put_counts(struct stepper *stepper, double counts, int count, uint16_t *words);
