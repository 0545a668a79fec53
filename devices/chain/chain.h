/*
 * An arm of smart servos on one wire. This folder has the procedures: polling, enabling, gripping,
 * probing and setting up. A family gives its framing and the meaning of its registers.
 */
#pragma once

#include "devices/chain/line.h"
#include "devices/driver.h"
#include "devices/ramp.h"

enum { GRIPPER = MAX_JOINTS, TICKS_PER_TURN = 4096, MIRROR_SIZE = 160, NEEDS_MAX = 24 };

#define TICK (2 * M_PI / TICKS_PER_TURN) /* rad */

/* What a servo's registers say. Positions are in ticks. */
struct servo_state {
    int model;
    const char *model_name; /* NULL if it is not one that we know */
    char firmware[16];
    int position, goal;
    int low, high; /* its own limits */
    double zero;   /* where the joint's angle is 0 */
    bool torque_on;
    bool stands_still; /* its speed is set to none, so it has not gone to its goal */
    bool unexplained;  /* it flags a fault whose cause is not read yet */
    float load, voltage, temperature;
    uint16_t alarms;
};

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
    struct servo_state state;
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
    unsigned kind;
};

struct needs {
    int count;
    struct need list[NEEDS_MAX];
};

struct servo_chain;

struct family {
    struct {
        const char *name;
        int gripper_id; /* its last */
    } rigs[2];          /* the built-in ones that a probe may suggest, the smallest first */
    const struct dialect *dialect;
    const int *bauds; /* by their codes; ends with 0 */
    size_t ping_size; /* data in the reply to a ping */
    struct reg_span id, baud, torque, goal;
    struct reg_span move;     /* the goal together with the speed of the ramp to it */
    struct reg_span lock;     /* 0 while writes are stored; empty if there is none */
    struct reg_span cause;    /* of a fault that is flagged; empty if the flag tells it */
    struct reg_span watchdog; /* empty if there is none */
    /* The lists end with an empty span. */
    const struct reg_span *table; /* all that is of use */
    struct reg_span polled; /* each cycle; it holds the position, and 3 more bytes may follow */
    const struct reg_span *details; /* one of them each cycle */

    void (*interpret)(struct chain_servo *servo);
    /*
     * The bytes of `move` for a ramp of `distance` to `goal`, in ticks, at about `*speed` ticks/s,
     * which may be infinite. It sets that to the speed that the servo will have.
     */
    uint64_t (*move_to)(const struct chain_servo *servo, int goal, double distance, double *speed);
    /* In the order of writing. */
    void (*needs)(const struct servo_chain *chain, const struct chain_servo *servo,
                  struct needs *needs);

    /* Optional, from here on. Before the port is opened: */
    bool (*prepare)(struct servo_chain *chain, struct error *error);
    /* Its own reasons to refuse a servo: when opened, and once the values kept in RAM are written.
     */
    bool (*vet)(const struct servo_chain *chain, const struct chain_servo *servo,
                struct error *error);
    bool (*vet_ram)(const struct servo_chain *chain, const struct chain_servo *servo,
                    struct error *error);
    /* For `setup`: makes the second of a pair read as the first does. */
    bool (*align)(struct servo_chain *chain, struct chain_servo *second);
    void (*advise)(const struct chain_servo *servo, struct notes *hints);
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
    const struct family *family;
    struct bus_place place;
    struct serial serial;
    struct line line;
    int count;
    struct chain_servo servos[CHAIN_MAX];
    int order[CHAIN_MAX]; /* in which they are polled */
    unsigned failures;    /* polls that went wrong */
    bool unsettled;       /* torque was switched: the next poll reads every detail */
    int next_detail;
    struct grip_watch grip;
};

/* A driver's operations. */
double chain_budget(const struct bus_place *place);
void *chain_open(const struct bus_place *place, struct error *error);
void chain_close(void *self);
void chain_read(void *self, struct arm_reading *reading, struct bus_tally *tally);
void chain_write(void *self, const struct joint_state *goals, struct bus_tally *tally);
bool chain_engage(void *self, struct error *error);
void chain_release(void *self, struct bus_tally *tally);
void chain_jaws(void *self, enum jaws jaws, struct bus_tally *tally);
bool chain_probe(struct serial *serial, struct finding *finding);
bool chain_setup(const struct bus_place *place, bool apply, struct notes *changes,
                 struct error *error);
bool chain_number(const struct bus_place *place, int id, bool apply, struct notes *changes,
                  struct error *error);

/* For a driver whose `family` is a struct family. */
#define CHAIN_DRIVER_OPS                                                                           \
    .device = DEVICE_ARM, .budget = chain_budget, .open = chain_open, .close = chain_close,        \
    .arm = {chain_read, chain_write, chain_engage, chain_release, chain_jaws},                     \
    .probe = chain_probe, .setup = chain_setup, .number = chain_number

/* Lists the rig's servos and takes the port, without a word to them. NULL on failure. */
struct servo_chain *chain_connect(const struct bus_place *place, struct error *error);

/* Reads each servo's registers, one by one so that a silent one can be named. */
bool chain_call_roll(struct servo_chain *chain, struct error *error);

/* Reads every position, and the details that are due. False if a reply was missing. */
bool chain_poll(struct servo_chain *chain);

/* Writes values[i] to each servo i in the mask, in one frame that none answers. */
void chain_scatter(struct servo_chain *chain, struct reg_span span, unsigned mask,
                   const uint64_t *values);

/* Leaves the servos as the next program, such as LeRobot, expects to find them. */
void chain_leave(struct servo_chain *chain);

/* Writes the values kept in RAM, which limit its effort. */
bool chain_prime_gripper(struct servo_chain *chain, struct chain_servo *gripper);

/* Follows the gripper after a poll. */
enum grip chain_grip(struct servo_chain *chain);
