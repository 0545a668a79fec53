#include "settings/csv_columns.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "base/scalar.h"

/* These are the shell's extended patterns. Short words between a group and its axis name frames. */
#define PATH "?(*_)"
#define IN_GROUP(words, axis)                                                                      \
    PATH "@(" words ")*(_[a-z]|_[a-z][a-z])?(_)" axis "|" axis "?(_)@(" words ")"
#define PLACE "position|pos|translation|trans|location|loc|point|pose|cup|tcp|tool|ee|world"
#define AXIS(a)                                                                                    \
    {                                                                                              \
        a, UNIT_LENGTH,                                                                            \
        {                                                                                          \
            a "|[tp]?(_)" a, IN_GROUP(PLACE, a) "|p+(_[a-z]|_[a-z][a-z])_" a                       \
        }                                                                                          \
    }
#define QUATERNION(a)                                                                              \
    {                                                                                              \
        "q" a, UNIT_NONE,                                                                          \
        {                                                                                          \
            "q?(_)" a, IN_GROUP("q|quat|quaternion|orientation|ori", a) "|*_q" a,                  \
                IN_GROUP("rotation|rot", a)                                                        \
        }                                                                                          \
    }
#define EULER(name)                                                                                \
    {                                                                                              \
        name, UNIT_ANGLE,                                                                          \
        {                                                                                          \
            name,                                                                                  \
                PATH "@(rpy|euler|orientation|rotation|attitude|angle|pose|cup|tcp|tool|ee)_" name \
                     "|" name "_angle"                                                             \
        }                                                                                          \
    }

/* ROS keeps these apart from the whole seconds. */
#define NANOSECONDS "?(*stamp_)@(nanosec|nsec|nsecs)"

enum { RANKS = 3 };

static const struct kind {
    const char *name; /* that it is asked for under; a pattern */
    enum unit quantity;
    const char *called[RANKS]; /* the surest first */
} kinds[] = {
    /* A message's own stamp tells when it was measured, and any other time when it arrived. */
    {"t",
     UNIT_TIME,
     {PATH "stamp?(_sec|_secs)", "t|time|time?(_)stamp|time_from_start",
      "ts|sec|secs|seconds|elapsed|date?(_)time|@(elapsed|sample|system|unix|ros)_time"}},
    {"nanoseconds", UNIT_NONE, {NANOSECONDS}},
    {"frame", UNIT_NONE, {PATH "child_frame_id"}},
    AXIS("x"),
    AXIS("y"),
    AXIS("z"),
    QUATERNION("w"),
    QUATERNION("x"),
    QUATERNION("y"),
    QUATERNION("z"),
    EULER("roll"),
    EULER("pitch"),
    EULER("yaw"),
    {"@(rotvec|tilt)_[xyz]", UNIT_ANGLE, {NULL}},
    {"@(q|angle_|goal_)[1-9]", UNIT_ANGLE, {NULL}},
    {"wave_mm", UNIT_LENGTH, {"wave"}},
};

#define ORIENTATION                                                                                \
    "*@(quat|orient|euler|rpy|attitude|heading|tilt|roll|pitch|yaw|theta|angle)*|" PATH            \
    "@(rot*|axis*|[qr]?(_)[0-4wxyzijk]|[rm][0-3][0-3]|[abcw]|phi|psi|alpha|beta|gamma)?(_deg|_"    \
    "rad)"

static bool fits(const char *pattern, const char *words)
{
    char any[512];
    snprintf(any, sizeof any, "@(%s)", pattern);
    return fnmatch(any, words, FNM_EXTMATCH) == 0;
}

struct column_label column_label_of(const char *cell)
{
    struct column_label label = {"", ""};
    const char *open = strpbrk(cell, "(["), *end = open ? open : cell + strlen(cell);
    if (open && isdigit((unsigned char)open[1]) && open[1] != '1') /* an index, as in q[2] */
        end = cell + strlen(cell);
    else if (open)
        sscanf(open + 1, " %47[^])]", label.unit);
    size_t length = 0;
    for (const char *c = cell; c < end && length < sizeof label.words - 2; c++) {
        const bool letter = isalnum((unsigned char)*c) || (unsigned char)*c > 127;
        const bool hump = c > cell && isupper((unsigned char)*c) && islower((unsigned char)c[-1]);
        if ((!letter || hump) && length > 0 && label.words[length - 1] != '_')
            label.words[length++] = '_';
        if (letter)
            label.words[length++] = (char)tolower((unsigned char)*c);
    }
    if (length > 0 && label.words[length - 1] == '_')
        label.words[length - 1] = '\0';
    return label;
}

static const struct kind *kind_of(const char *names)
{
    char first[COLUMN_NAME_SIZE];
    snprintf(first, sizeof first, "%.*s", (int)strcspn(names, "|"), names);
    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++)
        if (fnmatch(kind->name, first, FNM_EXTMATCH) == 0)
            return kind;
    return NULL;
}

enum unit column_quantity(const char *names)
{
    const struct kind *kind = kind_of(names);
    return kind ? kind->quantity : UNIT_NONE;
}

double column_scale(enum unit quantity, const char *symbol)
{
    char one[2 * QUANTITY_SIZE];
    double scale = 0;
    snprintf(one, sizeof one, "1 %s", symbol);
    return *symbol && unit_parse(one, quantity, &scale, &(struct error){0}) ? scale : 0;
}

static int rank_of(const char *names, const struct kind *kind, const char *words)
{
    for (int rank = 0; kind && rank < RANKS && kind->called[rank]; rank++)
        if (fits(kind->called[rank], words))
            return rank;
    return fits(names, words) ? 0 : NO_MATCH;
}

int column_match(const char *names, const struct column_label *label, char unit[QUANTITY_SIZE])
{
    const struct kind *kind = kind_of(names);
    const enum unit quantity = kind ? kind->quantity : UNIT_NONE;
    if (quantity == UNIT_TIME && fits(NANOSECONDS, label->words))
        return NO_MATCH;
    /* rostopic writes its stamps in nanoseconds. */
    snprintf(unit, QUANTITY_SIZE, "%s",
             quantity == UNIT_NONE                                         ? ""
             : *label->unit                                                ? label->unit
             : quantity == UNIT_TIME && fits("field_*stamp", label->words) ? "ns"
                                                                           : "");
    if (!*unit && fits("wave", label->words)) /* few would mean metres */
        return NO_MATCH;
    struct column_label stem = *label;
    char *last = strrchr(stem.words, '_');
    if (!last || *unit || quantity == UNIT_NONE || column_scale(quantity, last + 1) == 0)
        return rank_of(names, kind, label->words);
    snprintf(unit, QUANTITY_SIZE, "%s", last + 1);
    *(last - stem.words > 3 && strncmp(last - 3, "_in", 3) == 0 ? last - 3 : last) = '\0';
    return rank_of(names, kind, stem.words);
}

bool column_suggests_orientation(const struct column_label *label)
{
    return fits(ORIENTATION, label->words) &&
           !fits("*@(vel|rate|speed|acc|err|cov)*", label->words);
}
