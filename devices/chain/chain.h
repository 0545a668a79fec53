/*
 * An arm of smart servos on one wire. This folder has the procedures: polling, enabling, gripping,
 * probing and setting up. A family gives its framing and the meaning of its registers.
 */
#pragma once

#include "devices/chain/packet.h"
#include "devices/driver.h"
#include "devices/ramp.h"

enum { GRIPPER = MAX_JOINTS, TICKS_PER_TURN = 4096, MIRROR_SIZE = 160, NEEDS_MAX = 20 };

#define TICK (2 * M_PI / TICKS_PER_TURN) /* rad */

struct servo_calibration {
    int offset, low, high; /* ticks */
};

struct chain_servo {
    char label[NAME_SIZE + 16]; /* "elbow_flex (id 3)" */
    int id;
    int joint;                            /* or GRIPPER */
    const struct chain_servo *first;      /* of the second of a pair, else NULL */
    struct servo_calibration calibration; /* from a file; all 0 without one */
    uint8_t registers[MIRROR_SIZE];       /* as last read */
    uint8_t status;                       /* of its last reply */

    /* What those say. Positions are in ticks. */
    int position, goal;
    int low, high; /* its own limits */
    double zero;   /* where the joint's angle is 0 */
    bool torque_on;
    bool stands_still; /* its speed is set to none, so it has not gone to its goal */
    bool unexplained;  /* it flags a fault whose cause is not read yet */
    float load, voltage, temperature;
    uint16_t alarms;

    double sampled;   /* when the position was, s */
    int misses;       /* polls in a row with no usable reply */
    bool driven;      /* we switched it on, and it has stayed on */
    bool restarted;   /* since then */
    bool primed;      /* we have changed what it keeps in RAM */
    struct ramp ramp; /* in ticks */
};

enum need_kind {
    NEED_STORED = 1,   /* `setup` stores it */
    NEED_SESSION = 2,  /* written before torque comes on, and not stored */
    NEED_LIMP = 4,     /* changing it would move a joint that holds */
    NEED_ALWAYS = 8,   /* written even if it has the value */
    NEED_TRY = 16,     /* some firmware ignores the write */
    NEED_PARTING = 32, /* written when we leave: other programs count on its power-on value */
};

/* A value that a register must have. */
struct need {
    const char *name;
    struct reg_span span;
    uint32_t value;
    unsigned kind; /* 0 if it does not apply to this servo */
};

struct needs {
    struct need list[NEEDS_MAX]; /* in the order of writing, up to one with no name */
};

struct grip_watch {
    enum jaws pending; /* asked for, but not yet taken by the servo */
    double asked;      /* when, s */
    int position;      /* ticks */
    double since;      /* it has been near there, s */
    bool held;         /* something, since the last command */
    enum grip grip;    /* by the last good reading */
};

struct servo_chain {
    struct device_line line;
    const struct family *family;
    double latency;  /* of the adapter and a servo, beyond wire time, by the quickest reply, s */
    double quiet_at; /* when the last request will have left, s */
    struct chain_servo servos[CHAIN_MAX];
    int count, joint_servos; /* all; and all but the gripper, which is last */
    int order[CHAIN_MAX];    /* in which they are polled */
    unsigned failures;       /* polls that went wrong */
    bool unsettled;          /* torque was switched: the next poll reads every detail */
    int next_detail;
    struct grip_watch grip;
};

/* Something to check or do. False, with the line's error set, refuses the servo. */
typedef bool servo_step(struct servo_chain *chain, struct chain_servo *servo);

struct servo_model {
    const char *name;
    uint32_t number;
};

struct family {
    struct {
        const char *name;
        int gripper_id; /* its last */
    } rigs[2];          /* the built-in ones that a probe may suggest, the smallest first */
    const struct dialect *dialect;
    size_t ping_size; /* data in the reply to a ping */
    struct reg_span model, firmware, torque, goal;
    struct reg_span move;     /* the goal together with the speed of the ramp to it */
    struct reg_span lock;     /* 0 while writes are stored; empty if there is none */
    struct reg_span cause;    /* of a fault that is flagged; empty if the flag tells it */
    struct reg_span watchdog; /* empty if there is none */
    struct reg_span polled;   /* each cycle; it holds the position, and 3 more bytes may follow */
    /* These lists end with an empty item. */
    const struct servo_model *models;
    const struct reg_span *table;   /* all that is of use */
    const struct reg_span *details; /* one of them each cycle */

    void (*interpret)(struct chain_servo *servo);
    /*
     * The bytes of `move` for the servo's ramp, whose speed may be infinite. It sets that to the
     * speed that the servo will have.
     */
    uint64_t (*move_to)(struct chain_servo *servo);
    struct needs (*needs)(const struct arm_settings *arm, const struct chain_servo *servo);

    /* Optional, from here on. */
    bool (*prepare)(struct servo_chain *chain); /* before the port is opened */
    servo_step *vet, *vet_ram; /* when it is opened; once the values kept in RAM are written */
    servo_step *align;         /* for `setup`: makes the second of a pair read as the first does */
    void (*advise)(const struct chain_servo *servo, struct notes *hints);
};

/* A driver's operations. */
double chain_budget(const struct bus_place *place);
bool chain_connect(void *self);
bool chain_start(void *self);
void chain_leave(void *self);
void chain_read(void *self, struct arm_reading *reading);
void chain_write(void *self, const struct joint_state *goals);
bool chain_engage(void *self);
void chain_release(void *self);
void chain_jaws(void *self, enum jaws jaws);
bool chain_probe(void *self, struct finding *finding);
bool chain_set_up(void *self, bool apply, struct notes *changes);
bool chain_number(void *self, int id, bool apply, struct notes *changes);

/* For a driver whose `family` is a struct family. */
#define CHAIN_DRIVER_OPS                                                                           \
    .device = DEVICE_ARM, .size = sizeof(struct servo_chain), .budget = chain_budget,              \
    .connect = chain_connect, .start = chain_start, .leave = chain_leave, .read = chain_read,      \
    .write = chain_write, .engage = chain_engage, .release = chain_release, .jaws = chain_jaws,    \
    .probe = chain_probe, .set_up = chain_set_up, .number = chain_number

/* Takes the first `count` servos through the step, up to one that is refused. */
bool chain_each(struct servo_chain *chain, int count, servo_step *step);

/* Reads each servo's registers, one by one so that a silent one can be named. */
bool chain_call_roll(struct servo_chain *chain);

/* Reads everything that changes from every servo, riding through a few bad replies. */
bool chain_refresh(struct servo_chain *chain);

/* Follows the gripper after a poll. */
enum grip chain_grip(struct servo_chain *chain);

/* Writes the values kept in RAM. Those of a gripper limit its effort. */
bool chain_prime(struct servo_chain *chain, struct chain_servo *servo);
