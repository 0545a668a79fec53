/* The one table of what columns are called, and in which units. */
#include <ctype.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

#include "settings/csv/header.h"

/* These are the shell's extended patterns. Short words between a group and its axis name frames. */
#define PATH "?(*_)"
#define IN_GROUP(words, axis)                                                                      \
    PATH "@(" words ")?(*(_[a-z]|_[a-z][a-z])_)" axis "|" axis "?(_)@(" words ")"
#define PLACE "position|pos|translation|trans|location|loc|point|pose|cup|tcp|tool|ee|world"
#define AXIS(a) a "|[tp]?(_)" a, IN_GROUP(PLACE, "?([tp])" a) "|p+(_[a-z]|_[a-z][a-z])_" a
#define QUATERNION(a)                                                                              \
    "q?(_)" a, IN_GROUP("q|quat|quaternion|orientation|ori", a) "|*_q" a,                          \
        IN_GROUP("rotation|rot", a)
#define TURN "rpy|euler|orientation|rotation|attitude|angle|pose|cup|tcp|tool|ee"
#define EULER(name) name, PATH "@(" TURN ")_" name "|" name "_angle"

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
    {"x", UNIT_LENGTH, {AXIS("x")}},
    {"y", UNIT_LENGTH, {AXIS("y")}},
    {"z", UNIT_LENGTH, {AXIS("z")}},
    {"qw", UNIT_NONE, {QUATERNION("w")}},
    {"qx", UNIT_NONE, {QUATERNION("x")}},
    {"qy", UNIT_NONE, {QUATERNION("y")}},
    {"qz", UNIT_NONE, {QUATERNION("z")}},
    {"roll", UNIT_ANGLE, {EULER("roll")}},
    {"pitch", UNIT_ANGLE, {EULER("pitch")}},
    {"yaw", UNIT_ANGLE, {EULER("yaw")}},
    {"@(rotvec|tilt)_[xyz]", UNIT_ANGLE, {NULL}},
    {"@(q|angle_|goal_)[1-9]", UNIT_ANGLE, {NULL}},
    {"wave_mm", UNIT_LENGTH, {"wave"}},
    {"*", UNIT_NONE, {NULL}},
};

#define ORIENTATION                                                                                \
    "*@(quat|orient|euler|rpy|attitude|heading|tilt|roll|pitch|yaw|theta|angle|azimuth|inclin)*"   \
    "|" PATH                                                                                       \
    "@(rot*|axis*|dcm*|matrix*|lean*|[abcw]|phi|psi|alpha|beta|gamma|\u03c6|\u03b8|\u03c8|"        \
    "@([qreno]|eul|ang|att|up|normal)?(_)[0-4wxyzijk]|[rm]?(_)[0-3]?(_)[0-3]|pose?(_)[3-6])?(_"    \
    "deg|_rad)"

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
    if (open && fits("?+([0-9])[])]*", open)) /* an index, as in q[2] */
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
    const struct kind *kind = kinds;
    while (!fits(kind->name, first))
        kind++;
    return kind;
}

enum unit column_quantity(const char *names)
{
    return kind_of(names)->quantity;
}

double column_scale(enum unit quantity, const char *symbol)
{
    char one[2 * QUANTITY_SIZE];
    double scale = 0;
    snprintf(one, sizeof one, "1 %s", symbol);
    return *symbol && unit_parse(one, quantity, &scale, &(struct error){0}) ? scale : 0;
}

/* Moves a unit at the end of the words, as in x_mm or x_in_mm, to the label's own place for it. */
static void take_unit(struct column_label *label, enum unit quantity)
{
    char *last = strrchr(label->words, '_');
    if (!last || *label->unit || quantity == UNIT_NONE || column_scale(quantity, last + 1) == 0)
        return;
    snprintf(label->unit, sizeof label->unit, "%s", last + 1);
    *(last - label->words > 3 && strncmp(last - 3, "_in", 3) == 0 ? last - 3 : last) = '\0';
}

void column_stated_unit(const char *cell, enum unit quantity, char unit[QUANTITY_SIZE])
{
    struct column_label label = column_label_of(cell);
    take_unit(&label, quantity);
    if (quantity != UNIT_NONE && *label.unit)
        memcpy(unit, label.unit, QUANTITY_SIZE);
}

int column_match(const char *names, struct column_label *label)
{
    const struct kind *kind = kind_of(names);
    if (kind->quantity == UNIT_TIME && fits(NANOSECONDS, label->words))
        return NO_MATCH;
    if (kind->quantity == UNIT_TIME && !*label->unit && fits("field_*stamp", label->words))
        memcpy(label->unit, "ns", sizeof "ns"); /* as rostopic writes its stamps */
    if (kind->quantity == UNIT_NONE)
        *label->unit = '\0';
    if (!*label->unit && fits("wave", label->words)) /* few would mean metres */
        return NO_MATCH;
    take_unit(label, kind->quantity);
    for (int rank = 0; rank < RANKS && kind->called[rank]; rank++)
        if (fits(kind->called[rank], label->words))
            return rank;
    return fits(names, label->words) ? 0 : NO_MATCH;
}

bool column_suggests_orientation(const struct column_label *label)
{
    const bool is_angle =
        column_scale(UNIT_ANGLE, label->unit) != 0 || fits("*_@(deg|rad)", label->words);
    return (is_angle || fits(ORIENTATION, label->words)) &&
           !fits("*@(vel|rate|speed|acc|err|cov)*", label->words);
}
