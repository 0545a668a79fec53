/*
 * The table of keys. One row ties a name in a YAML file to a member of a struct, and feeds parsing,
 * --set, errors, settings_text(), the reference page and the JSON Schema. Its first columns are the
 * name, the member, and for a number the unit, the least, the most and the default:
 *
 *     {"limits.wave", AT(struct settings, profile.limits.wave), UNIT_LENGTH, 1e-5, 0.5, "2 mm",
 *      .help = "Highest wave during a step"},
 *
 * A table ends with {0}. Dots in a name are nesting: `cup: {radius: 30 mm}` and `cup.radius: 30 mm`
 * are the same. Items of an array are reached by number, from 1: `steps.2.dwell`.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/units.h"
#include "embedded.h"

/* What one item is, by its member's type in C. */
enum key_type {
    KEY_RECORD,  /* a struct; with no member, the row's `keys` are in the same struct as itself */
    KEY_NUMBER,  /* double, in SI */
    KEY_INTEGER, /* decimal, or hex as 0x1F; with `choices`, the index of one */
    KEY_FLAG,
    KEY_TEXT, /* one of `choices`, if there are any */
};

/* How many items there are. The macros below set it. */
enum key_shape { SHAPE_ONE, SHAPE_VECTOR, SHAPE_JOINTS, SHAPE_EACH, SHAPE_ARRAY, SHAPE_LIST };

struct key_layout {
    enum key_shape shape;
    size_t offset, size; /* of the first item; for a list, the offset is its pointer's */
    size_t count, stride;
    size_t counter, counter_size; /* the integer member that counts an array or list */
};

// clang-format off
// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression)
#define SIZE_IN(owner, member) sizeof(((owner *)0)->member)
#define TYPE_IN(owner, member)                                                                     \
    _Generic(((owner *)0)->member, double: KEY_NUMBER, double *: KEY_NUMBER, bool: KEY_FLAG,       \
             int: KEY_INTEGER, unsigned: KEY_INTEGER, uint8_t: KEY_INTEGER, uint16_t: KEY_INTEGER, \
             long: KEY_INTEGER, size_t: KEY_INTEGER, char *: KEY_TEXT, default: KEY_RECORD)
#define COUNTED_BY(owner, member) .counter = offsetof(owner, member), SIZE_IN(owner, member)
#define ITEMS_OF(shape, owner, array, first, ...)                                                  \
    .type = TYPE_IN(owner, first),                                                                 \
    .at = {shape, offsetof(owner, first), SIZE_IN(owner, first),                                   \
           SIZE_IN(owner, array) / SIZE_IN(owner, array[0]), SIZE_IN(owner, array[0]), __VA_ARGS__}

/* One item. */
#define AT(owner, member)                                                                          \
    .type = TYPE_IN(owner, member),                                                                \
    .at = {SHAPE_ONE, offsetof(owner, member), SIZE_IN(owner, member), .count = 1}

/* Every double of a struct vec3 or an array, all of which must be given. */
#define VECTOR(owner, member)                                                                      \
    .type = KEY_NUMBER,                                                                            \
    .at = {SHAPE_VECTOR, offsetof(owner, member), sizeof(double),                                  \
           SIZE_IN(owner, member) / sizeof(double), .stride = sizeof(double)}

/* An array of MAX_JOINTS, of which a file must give one for each joint that the robot has. */
#define JOINT_VECTOR(owner, array) ITEMS_OF(SHAPE_JOINTS, owner, array, array[0], .counter = 0)

/* The same, but one value may stand for all; and that for one member of each struct in an array. */
#define EACH(owner, array) ITEMS_OF(SHAPE_EACH, owner, array, array[0], .counter = 0)
#define EACH_OF(owner, array, part) ITEMS_OF(SHAPE_EACH, owner, array, array[0].part, .counter = 0)

/* As many items as are given, in an array. */
#define ARRAY(owner, array, count)                                                                 \
    ITEMS_OF(SHAPE_ARRAY, owner, array, array[0], COUNTED_BY(owner, count))

/* Up to `limit` records on the heap, which settings_free() releases. */
#define LIST(owner, pointer, count, limit)                                                         \
    .at = {SHAPE_LIST, offsetof(owner, pointer), SIZE_IN(owner, pointer[0]), limit,                \
           SIZE_IN(owner, pointer[0]), COUNTED_BY(owner, count)}
// NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression)
// clang-format on

/* Lets a number or integer be written as `none`, which stores `value`. */
#define NONE_IS(value) .word = "none", .word_value = (value)

/* A number that is NaN, and so follows from others, unless it is given. */
#define AUTO .word = "auto", .word_value = NAN, .preset = "auto"

/* Ranges that many rows have. A place may be given as one of the names in `places`. */
#define ANY_LENGTH UNIT_LENGTH, -5, 5
#define ANY_PLACE ANY_LENGTH, .is_place = true
#define ANY_ANGLE UNIT_ANGLE, -4 * M_PI, 4 * M_PI
#define ONE_TURN UNIT_ANGLE, -2 * M_PI, 2 * M_PI

struct key {
    const char *name;
    enum key_type type;
    struct key_layout at;
    enum unit unit;
    double least, most; /* in SI; leave both out for no bounds */
    const char *preset; /* the default, as YAML; without one it is zero, or empty */
    const char *help;   /* a phrase with no full stop */
    bool required;      /* if it is a record's first row, its value may stand for the record */
    bool implied;       /* a first row that may so stand for its record, but need not be given */
    const char *word;   /* such as "none" or "auto": accepted for `word_value`, which may be NaN */
    double word_value;

    const char *const *choices;          /* ends with NULL */
    const char *(*choice)(size_t index); /* or from another table: NULL past its end */

    const struct key *keys; /* a record's members */
    /*
     * A record may be given as a name instead: that of a shipped file in `folder`, such as
     * "devices/maps/", or of a row of `stock`, or a file's path. `base: NAME` inside it does the
     * same, with its other keys laid on top.
     */
    const char *folder;
    const struct embedded_file *stock; /* name and YAML; ends with {0} */
    /*
     * A record written as just one of its `keys`, such as `dwell: 1 s` or `move: {to: ...}`. Its
     * first member is an enum, which gets that row's index.
     */
    bool tagged;
    /*
     * An ARRAY of records written as a mapping. The record's first row, a text, gets the name.
     * Rows such as "expect.fault" may stand beside a named "expect", and take those names first.
     */
    bool named;
    bool adds; /* an ARRAY to which each file adds, where others are replaced */
    bool is_place;
    bool is_path;  /* a text written relative to the file that names it, and stored absolute */
    bool is_range; /* a number AT a double[2]: "40 mm..70 mm", or one value for both ends */

    /* Read but never written back, as with a file whose contents end up under other keys. */
    bool input_only;
    /* These run after this key is read and before its neighbours, on the struct that holds it. */
    void (*then)(void *record);
    bool (*then_try)(void *record, struct error *error);
};

/* Knows where each value came from. */
struct key_origins;
struct settings;

struct key_section {
    const char *title; /* for the reference page */
    const struct key *keys;
    /* Optional: checks what spans keys and fills in what follows from them, once all are read. */
    bool (*finish)(struct settings *settings, struct key_origins *origins);
};

struct place {
    const char *file; /* or "--set KEY=VALUE"; NULL for a default */
    int line, column; /* from 1; 0 where there is none to tell */
};

/*
 * For finish(). `member` is any member or item that a row describes, such as settings->rig.rate or
 * steps[i]. KEY_FAIL is false, and its message reads on from "FILE:LINE:COLUMN: KEY ".
 */
// NOLINTBEGIN(bugprone-sizeof-expression)
#define KEY_FAIL(origins, member, ...)                                                             \
    (key_refuse(origins, &(member), sizeof(member), __VA_ARGS__), false)
#define KEY_PLACE(origins, member) key_place(origins, &(member), sizeof(member))
#define KEY_GIVEN(origins, member) (KEY_PLACE(origins, member).file != NULL)
// NOLINTEND(bugprone-sizeof-expression)

__attribute__((format(printf, 4, 5))) void
key_refuse(struct key_origins *origins, const void *member, size_t size, const char *format, ...);
struct place key_place(const struct key_origins *origins, const void *member, size_t size);
