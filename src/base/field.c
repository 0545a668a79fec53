#include "base/field.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/scalar.h"

static double within(double value, double low, double high)
{
    return value >= low && value <= high ? value : 0;
}

void field_store(enum field_type type, void *place, double value)
{
    union field_value stored = {.real = value};
    if (type == FIELD_U8)
        stored.u8 = (uint8_t)within(value, 0, UINT8_MAX);
    else if (type == FIELD_U16)
        stored.u16 = (uint16_t)within(value, 0, UINT16_MAX);
    else if (type == FIELD_I32)
        stored.i32 = (int32_t)within(value, INT32_MIN, INT32_MAX);
    else if (type == FIELD_U64)
        stored.u64 = (uint64_t)within(value, 0, 0x1p63);
    else if (type == FIELD_FLOAT)
        stored.single = (float)value;
    memcpy(place, &stored, field_size(type));
}

const char *field_type_name(enum field_type type)
{
    static const char *const names[] = {"uint8_t",  "uint16_t", "int32_t",
                                        "uint64_t", "float",    "double"};
    return names[type];
}

/* An ending comes before any shorter one that it ends in. */
static const struct {
    const char *ending, *unit;
} units[] = {
    {"_n_m_s", "N m s"}, {"_rad_s2", "rad/s^2"},
    {"_m_s2", "m/s^2"},  {"_rad_s", "rad/s"},
    {"_deg_s", "deg/s"}, {"_m_s", "m/s"},
    {"_n_m", "N m"},     {"_mm", "mm"},
    {"_m", "m"},         {"_deg", "deg"},
    {"_rad", "rad"},     {"_ms", "ms"},
    {"_us", "us"},       {"_s", "s"},
    {"_hz", "Hz"},       {"_g", "g"},
    {"_v", "V"},         {"_degc", "degC"},
    {"_j", "J"},         {"_n", "N"},
    {"_kg", "kg"},
};

struct field_label field_label(const char *name)
{
    struct field_label label = {.unit = ""};
    size_t length = strlen(name);
    for (size_t i = 0; i < COUNT_OF(units) && !*label.unit; i++) {
        size_t ending = strlen(units[i].ending);
        if (length > ending && strcmp(name + length - ending, units[i].ending) == 0) {
            label.unit = units[i].unit;
            length -= ending;
        }
    }
    snprintf(label.words, sizeof label.words, "%.*s", (int)length, name);
    for (char *gap = label.words; (gap = strchr(gap, '_'));)
        *gap = ' ';
    text_make_printable(label.words);
    snprintf(label.title, sizeof label.title, "%s%s%s", label.words, *label.unit ? ", " : "",
             label.unit);
    return label;
}

int topic_find(const struct topic *topic, const char *name)
{
    for (size_t i = 0; i < topic->count; i++)
        if (strcmp(topic->fields[i].name, name) == 0)
            return (int)i;
    return -1;
}

static bool continues(const struct field_run *run, const struct field_run *next)
{
    return run->from_type == run->to_type && next->from_type == next->to_type &&
           run->from + run->size == next->from && run->to + run->size == next->to;
}

struct field_copy field_copy_plan(const struct topic *from, const struct topic *to)
{
    struct field_copy copy = {allocated(calloc(to->count + 1, sizeof *copy.runs)), 0};
    for (const struct field *target = to->fields; target < to->fields + to->count; target++) {
        int found = topic_find(from, target->name);
        if (found < 0)
            continue;
        const struct field *source = &from->fields[found];
        struct field_run run = {source->offset, target->offset, field_size(target->type),
                                source->type, target->type};
        if (copy.count > 0 && continues(&copy.runs[copy.count - 1], &run))
            copy.runs[copy.count - 1].size += run.size;
        else
            copy.runs[copy.count++] = run;
    }
    return copy;
}

void field_copy(const struct field_copy *copy, const void *from, void *to)
{
    for (size_t i = 0; i < copy->count; i++) {
        const struct field_run *run = &copy->runs[i];
        const char *source = (const char *)from + run->from;
        char *target = (char *)to + run->to;
        if (run->from_type == run->to_type)
            memcpy(target, source, run->size);
        else
            field_store(run->to_type, target, field_load(run->from_type, source));
    }
}

void field_copy_free(struct field_copy *copy)
{
    free(copy->runs);
    *copy = (struct field_copy){0};
}
