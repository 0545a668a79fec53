/* A Modbus drive or IMU as data: where its values are, and what to write to it. No I/O. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "model/robot.h"

enum {
    MAP_NONE = -1, /* for a register or value that is left out */
    MAP_READ_MAX = 32,
    MAP_WORDS_MAX = 16,
    MAP_WORD_SIZE = 16,
    MAP_STEPS_MAX = 8,
    MAP_ROWS_MAX = 10,
    MAP_TEXT_SIZE = 128,
};

enum map_type { MAP_UINT16, MAP_INT16, MAP_UINT32, MAP_INT32, MAP_INT48, MAP_FLOAT32 };

/* A value within one exact request. Fields that name the same request share its reply. */
struct map_field {
    int holding, input; /* the first register, for function 3 or 4; the other is MAP_NONE */
    int count;          /* registers to ask for; 0 for as many as the value needs */
    int offset;         /* of the value among them */
    enum map_type type;
    bool low_first;
};

enum { MAP_READ_HOLDING = 3, MAP_READ_INPUT = 4, MAP_WRITE_ONE = 6, MAP_WRITE_MANY = 16 };

struct map_request {
    int function, address, count;
};

struct map_test {
    struct map_field field;
    int mask;
    int is, is_not;           /* one is MAP_NONE */
    char what[MAP_TEXT_SIZE]; /* it means, for messages */
};

/* Each word is a number, or the name of one of the values below. */
struct map_words {
    char items[MAP_WORDS_MAX][MAP_WORD_SIZE];
    int count;
};

struct map_values {
    int32_t position;  /* counts */
    uint32_t speed;    /* in the drive's own unit */
    uint32_t watchdog; /* ms */
    int unit;
};

struct map_write {
    int address;
    struct map_words words;
    bool multiple; /* function 16 even for one word */
};

enum map_step_kind { MAP_WRITE, MAP_WAIT, MAP_EXPECT, MAP_HOLD };
enum map_hold { MAP_HOLD_REQUIRED, MAP_HOLD_OPTIONAL };

struct map_step {
    enum map_step_kind kind;
    struct map_write write;
    struct map_test test;
    double time; /* to wait, or to go on polling the test, s */
    enum map_hold hold;
};

struct map_steps {
    struct map_step items[MAP_STEPS_MAX];
    int count;
};

struct map_baud {
    int baud, code;
};

/* A holding register that is read, and written if it differs. */
struct map_setting {
    int address, value;
    int from; /* the only value that is changed, or MAP_NONE for any */
    char what[MAP_TEXT_SIZE];
};

/* What `spillrig setup` does. */
struct map_setup {
    struct map_words wake; /* bytes that switch Modbus on, at the first of the bauds */
    struct map_baud bauds[MAP_ROWS_MAX];
    int baud_count;
    int baud_register;
    struct map_setting settings[MAP_ROWS_MAX];
    int setting_count;
    struct map_steps before, after;
    char note[MAP_TEXT_SIZE];
};

/* What the maps of drives and IMUs have in common. */
struct map_device {
    char name[NAME_SIZE];
    double turnaround; /* from the end of a request to the start of its reply, s */
    double silence;    /* that it needs before a request, s; NaN for Modbus's own */
    struct map_steps start;
    struct map_setup setup;
};

struct map_alarm {
    int code;
    int kind; /* the bit's number in enum servo_alarm */
    char what[NAME_SIZE];
};

struct drive_map {
    struct map_device device;
    struct map_write target;
    double target_counts; /* in a turn of the motor; negative where they run backwards */
    double speed_unit;    /* of the motor, for a speed word of 1, rad/s */
    int top_speed;        /* the highest speed word */
    struct map_field position, commanded;
    double position_counts;
    struct map_test enabled, fault, moving, restarted;
    int fault_kind; /* as in struct map_alarm, for a code that is not listed */
    struct map_field alarm;
    struct map_alarm alarms[MAP_ROWS_MAX];
    int alarm_count;
    struct map_steps watchdog, enable, disable, stop, reset;
};

struct imu_map {
    struct map_device device;
    struct map_field accel, gyro; /* the first of x, y and z */
    double accel_unit;            /* m/s^2 */
    double gyro_unit;             /* rad/s */
};

bool map_has(const struct map_field *field);

/* The registers that one value takes. */
int map_width(enum map_type type);

/* The request for `values` values in a row. */
struct map_request map_request_for(const struct map_field *field, int values);
bool map_same_request(struct map_request a, struct map_request b);

/* Value number `index` in that request's reply. */
double map_value(const struct map_field *field, const uint16_t *reply, int index);

bool map_test_holds(const struct map_test *test, const uint16_t *reply);

/* Gives the index of the first word that is neither a number nor a name, or -1 if all is well. */
int map_fill(const struct map_words *words, const struct map_values *values, uint16_t *out);

/* Whether any word's name begins with this. */
bool map_mentions(const struct map_words *words, const char *name);
