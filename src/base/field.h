/* Named values inside a struct or a message: what the log's writer and reader copy by. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum field_type {
    FIELD_U8,
    FIELD_U16,
    FIELD_I32,
    FIELD_U64,
    FIELD_FLOAT,
    FIELD_DOUBLE,
    FIELD_TYPES
};

struct field {
    const char *name; /* lower case, ending in its unit, such as "wave_mm" */
    enum field_type type;
    size_t offset; /* bytes */
    int joint;     /* that it tells of, from 1; else 0. An arm has only those of its own joints */
};

/* One kind of message in a log. */
struct topic {
    const char *name;
    const struct field *fields;
    size_t count;
};

/* clang-format off */
#define FIELD_TYPE_OF(value)                                                                       \
    _Generic((value), bool: FIELD_U8, uint8_t: FIELD_U8, uint16_t: FIELD_U16, int: FIELD_I32,      \
             unsigned: FIELD_I32, float: FIELD_FLOAT, double: FIELD_DOUBLE)

/* The row of a table of fields for one member of a struct. */
#define FIELD(label, owner, member)                                                                \
    {.name = (label), .type = FIELD_TYPE_OF(((owner *)NULL)->member),                              \
     .offset = offsetof(owner, member)}

// NOLINTBEGIN(bugprone-macro-parentheses)
/* The same for `member` of joint n's item in an array, named as "q3" + label. */
#define JOINT_FIELD(n, label, owner, array, member)                                                \
    {.name = "q" #n label, .type = FIELD_TYPE_OF(((owner *)NULL)->array[0] member),                \
     .offset = offsetof(owner, array[0] member) + (n - 1) * sizeof((owner *)NULL)->array[0],       \
     .joint = n}
// NOLINTEND(bugprone-macro-parentheses)

/* One row for each joint that an arm may have. */
#define EACH_JOINT(ROW, ...)                                                                       \
    ROW(1, __VA_ARGS__), ROW(2, __VA_ARGS__), ROW(3, __VA_ARGS__), ROW(4, __VA_ARGS__),            \
    ROW(5, __VA_ARGS__), ROW(6, __VA_ARGS__), ROW(7, __VA_ARGS__), ROW(8, __VA_ARGS__)
/* clang-format on */

static inline size_t field_size(enum field_type type)
{
    static const uint8_t sizes[] = {1, 2, 4, 8, 4, 8};
    return sizes[type];
}

union field_value {
    uint8_t u8;
    uint16_t u16;
    int32_t i32;
    uint64_t u64;
    float single;
    double real;
};

/* The value at `place`, which need not be aligned. */
static inline double field_load(enum field_type type, const void *place)
{
    union field_value value;
    if (type == FIELD_FLOAT)
        return memcpy(&value, place, sizeof value.single), value.single;
    if (type == FIELD_DOUBLE)
        return memcpy(&value, place, sizeof value.real), value.real;
    if (type == FIELD_I32)
        return memcpy(&value, place, sizeof value.i32), value.i32;
    if (type == FIELD_U16)
        return memcpy(&value, place, sizeof value.u16), value.u16;
    if (type == FIELD_U64)
        return memcpy(&value, place, sizeof value.u64), (double)value.u64;
    return *(const uint8_t *)place;
}

/* A whole number that its type cannot hold is stored as 0. */
void field_store(enum field_type type, void *place, double value);

/* As ULog spells it, such as "uint8_t". */
const char *field_type_name(enum field_type type);

/* A name such as "peak_wave_mm" in words, "peak wave", and its unit, "mm" or "". */
struct field_label {
    char words[64];
    const char *unit;
    char title[80]; /* both: "peak wave, mm" */
};

struct field_label field_label(const char *name);

/* A stretch of bytes that is copied as it is, or one value that changes type on the way. */
struct field_run {
    size_t from, to, size;
    enum field_type from_type, to_type;
};

/* How to carry the fields that two layouts share by name from one to the other. */
struct field_copy {
    struct field_run *runs;
    size_t count;
};

struct field_copy field_copy_plan(const struct topic *from, const struct topic *to);
void field_copy(const struct field_copy *copy, const void *from, void *to);
void field_copy_free(struct field_copy *copy);

/* The field's index, or -1. */
int topic_find(const struct topic *topic, const char *name);

/* The value of field number `index` among `fields`; NaN for -1. */
static inline double topic_value(const struct topic *topic, int index, const unsigned char *fields)
{
    if (index < 0)
        return NAN;
    return field_load(topic->fields[index].type, fields + topic->fields[index].offset);
}
