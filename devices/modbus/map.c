#include "devices/modbus/map.h"

#include <stdlib.h>
#include <string.h>

bool map_has(const struct map_field *field)
{
    return field->holding != MAP_NONE || field->input != MAP_NONE;
}

int map_width(enum map_type type)
{
    if (type == MAP_UINT16 || type == MAP_INT16)
        return 1;
    return type == MAP_INT48 ? 3 : 2;
}

struct map_request map_request_for(const struct map_field *field, int values)
{
    bool input = field->input != MAP_NONE;
    int needed = field->offset + values * map_width(field->type);
    return (struct map_request){input ? MAP_READ_INPUT : MAP_READ_HOLDING,
                                input ? field->input : field->holding,
                                field->count ? field->count : needed};
}

bool map_same_request(struct map_request a, struct map_request b)
{
    return a.function == b.function && a.address == b.address && a.count == b.count;
}

static uint64_t bits_of(const struct map_field *field, const uint16_t *reply, int index)
{
    int width = map_width(field->type);
    const uint16_t *words = reply + field->offset + index * width;
    uint64_t bits = 0;
    for (int i = 0; i < width; i++)
        bits = bits << 16 | words[field->low_first ? width - 1 - i : i];
    return bits;
}

double map_value(const struct map_field *field, const uint16_t *reply, int index)
{
    uint64_t bits = bits_of(field, reply, index);
    if (field->type == MAP_FLOAT32) {
        uint32_t pattern = (uint32_t)bits;
        float value;
        memcpy(&value, &pattern, sizeof value);
        return value;
    }
    int size = 16 * map_width(field->type);
    bool is_signed = field->type != MAP_UINT16 && field->type != MAP_UINT32;
    return (double)bits - (is_signed && bits >> (size - 1) ? ldexp(1, size) : 0);
}

bool map_test_holds(const struct map_test *test, const uint16_t *reply)
{
    int value = (int)(bits_of(&test->field, reply, 0) & (uint64_t)test->mask);
    return test->is != MAP_NONE ? value == test->is : value != test->is_not;
}

static bool word_value(const char *word, const struct map_values *values, unsigned sum,
                       uint16_t *out)
{
    uint32_t position = (uint32_t)values->position;
    const struct {
        const char *name;
        uint32_t value;
    } names[] = {
        {"position_high", position >> 16},
        {"position_low", position},
        {"speed", values->speed},
        {"speed_high", values->speed >> 16},
        {"speed_low", values->speed},
        {"watchdog_high", values->watchdog >> 16},
        {"watchdog_low", values->watchdog},
        {"unit", (uint32_t)values->unit},
        {"sum", sum & 0xFF},
    };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcasecmp(word, names[i].name) == 0) {
            *out = (uint16_t)names[i].value;
            return true;
        }
    char *end;
    long number = strtol(word, &end, strncasecmp(word, "0x", 2) == 0 ? 16 : 10);
    *out = (uint16_t)number;
    return end != word && !*end && number >= INT16_MIN && number <= UINT16_MAX;
}

int map_fill(const struct map_words *words, const struct map_values *values, uint16_t *out)
{
    unsigned sum = 0;
    for (int i = 0; i < words->count; i++) {
        if (!word_value(words->items[i], values, sum, &out[i]))
            return i;
        sum += out[i];
    }
    return -1;
}

bool map_mentions(const struct map_words *words, const char *name)
{
    for (int i = 0; i < words->count; i++)
        if (strncasecmp(words->items[i], name, strlen(name)) == 0)
            return true;
    return false;
}
