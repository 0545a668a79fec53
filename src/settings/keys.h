/*
 * The table of keys. One row ties a name in a YAML file to a member of a struct, and feeds parsing,
 * --set, errors, settings_text(), the reference page and the JSON Schema:
 *
 *     {"limits.wave", KEY_NUMBER, AT(struct settings, profile.limits.wave), .unit = UNIT_LENGTH,
 *      .least = 1e-5, .most = 0.5, .preset = "2 mm", .help = "Highest wave during a step"},
 *
 * A table ends with {0}. Dots in a name are nesting: `cup: {radius: 30 mm}` and `cup.radius: 30 mm`
 * are the same. Items of an array are reached by number, from 1: `steps.2.dwell`.
 */
#pragma once

#include <stddef.h>

#include "base/units.h"
#include "embedded.h"

/* What one item is. */
enum key_type {
    KEY_NUMBER,  /* double, in SI */
    KEY_INTEGER, /* of any width; decimal, or hex as 0x1F */
    KEY_FLAG,    /* bool */
    KEY_CHOICE,  /* an enum or int: the index of a word in `choices` */
    KEY_TEXT,    /* char[]; one of `choices`, if there are any */
    KEY_PATH,    /* char[]; written relative to the file that names it, stored absolute */
    KEY_RECORD,  /* a struct, whose members are the rows of `keys` */
    /*
     * A struct written as one of the rows of `keys`, such as `dwell: 1 s` or `move: {to: ...}`.
     * Its first member is an enum, which gets that row's index. A row of type KEY_RECORD with no
     * AT() has its members in the same struct.
     */
    KEY_TAGGED,
};

/* How many items there are. The macros below set it. */
enum key_shape { SHAPE_ONE, SHAPE_VECTOR, SHAPE_JOINTS, SHAPE_EACH, SHAPE_ARRAY, SHAPE_LIST };

struct key_layout {
    enum key_shape shape;
    size_t offset, size; /* of the first item; for a list, the offset is its pointer's */
    size_t count, stride;
    size_t counter, counter_size; /* the integer member that counts an array or list */
};

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression)
#define SIZE_IN(type, member) sizeof(((type *)0)->member)

/* One item. */
#define AT(type, member)                                                                           \
    .at = {SHAPE_ONE, offsetof(type, member), SIZE_IN(type, member), 1, 0, 0, 0}

/* Every double of a struct vec3 or an array, all of which must be given. */
#define VECTOR(type, member)                                                                       \
    .at = {SHAPE_VECTOR,                                                                           \
           offsetof(type, member),                                                                 \
           sizeof(double),                                                                         \
           SIZE_IN(type, member) / sizeof(double),                                                 \
           sizeof(double),                                                                         \
           0,                                                                                      \
           0}

#define ITEMS_OF(shape, type, array, first, counter, counter_size)                                 \
    .at = {shape,                                                                                  \
           offsetof(type, first),                                                                  \
           SIZE_IN(type, first),                                                                   \
           SIZE_IN(type, array) / SIZE_IN(type, array[0]),                                         \
           SIZE_IN(type, array[0]),                                                                \
           counter,                                                                                \
           counter_size}

/* An array of MAX_JOINTS, of which a file must give one for each joint that the robot has. */
#define JOINT_VECTOR(type, array) ITEMS_OF(SHAPE_JOINTS, type, array, array[0], 0, 0)

/* The same, but one value may stand for all. */
#define EACH(type, array) ITEMS_OF(SHAPE_EACH, type, array, array[0], 0, 0)

/* The same for one member of each struct in an array. */
#define EACH_OF(type, array, member) ITEMS_OF(SHAPE_EACH, type, array, array[0].member, 0, 0)

/* As many items as are given, in an array. */
#define ARRAY(type, array, counter)                                                                \
    ITEMS_OF(SHAPE_ARRAY, type, array, array[0], offsetof(type, counter), SIZE_IN(type, counter))

/* Up to `limit` items on the heap, which settings_free() releases. */
#define LIST(type, pointer, counter, limit)                                                        \
    .at = {SHAPE_LIST,                                                                             \
           offsetof(type, pointer),                                                                \
           SIZE_IN(type, pointer[0]),                                                              \
           limit,                                                                                  \
           SIZE_IN(type, pointer[0]),                                                              \
           offsetof(type, counter),                                                                \
           SIZE_IN(type, counter)}
// NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression)

/* Lets a number or integer be written as `none`, which stores `value`. */
#define NONE_IS(value) .word = "none", .word_value = (value)

/* For the VECTOR of a struct vec3, which may then be given as one of the names in `places`. */
#define ANY_PLACE .unit = UNIT_LENGTH, .least = -5, .most = 5, .is_place = true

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

    const struct key *keys;
    /*
     * A record may be given as a name instead: that of a shipped file in `folder`, such as
     * "devices/maps/", or of a row of `stock`, or a file's path. `base: NAME` inside it does the
     * same, with its other keys laid on top.
     */
    const char *folder;
    const struct embedded_file *stock; /* name and YAML; ends with {0} */
    /*
     * An ARRAY of records written as a mapping. The record's first row, a text, gets the name.
     * Rows such as "expect.fault" may stand beside a named "expect", and take those names first.
     */
    bool named;
    bool adds; /* an ARRAY to which each file adds, where others are replaced */
    bool is_place;
    bool is_range; /* a KEY_NUMBER AT a double[2]: "40 mm..70 mm", or one value for both ends */

    /* Read but never written back, as with a file whose contents end up under other keys. */
    bool input_only;
    /* Runs once this key is read, and before its neighbours are, on the struct that holds it. */
    bool (*then)(void *record, struct error *error);
};

/* Knows where each value came from. */
struct key_origins;

struct key_section {
    const char *title; /* for the reference page */
    const struct key *keys;
    /* Optional: checks what spans keys and fills in what follows from them, once all are read. */
    bool (*finish)(void *settings, struct key_origins *origins);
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
