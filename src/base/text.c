#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

json_t *json_printable(const char *text)
{
    char *copy = allocated(strdup(text));
    text_make_printable(copy);
    json_t *string = json_string(copy);
    free(copy);
    return string;
}

json_t *json_path(const char *path)
{
    json_t *exact = json_string(path);
    return exact ? exact : json_printable(path);
}

const char *json_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

const char *json_item_text(const json_t *array, size_t index)
{
    const char *text = json_string_value(json_array_get(array, index));
    return text ? text : "";
}

json_t *json_finite(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

double json_value(const json_t *number)
{
    return json_is_number(number) ? json_number_value(number) : NAN;
}

double json_number_in(const json_t *object, const char *key)
{
    return json_value(json_object_get(object, key));
}

const json_t *json_item_in(const json_t *object, const char *key, size_t index)
{
    return json_array_get(json_object_get(object, key), index);
}

void json_append_to(json_t *object, const char *key, json_t *item)
{
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_array());
    json_array_append_new(json_object_get(object, key), item);
}

void text_print(FILE *out, const char *text)
{
    char *copy = allocated(strdup(text));
    text_make_printable(copy);
    for (char *end = copy; (end = strchr(end, '\n'));)
        *end = ' ';
    fputs(copy, out);
    free(copy);
}

struct number_text number_text(double value)
{
    struct number_text number = {"-"};
    double size = fabs(value);
    if (size >= 1e9 || (size > 0 && size < 1e-3))
        snprintf(number.text, sizeof number.text, "%.2e", value);
    else if (!isnan(value))
        snprintf(number.text, sizeof number.text, "%.*f",
                 size >= 100  ? 1
                 : size >= 10 ? 2
                              : 3,
                 value);
    return number;
}

struct number_text json_number_text(const json_t *number)
{
    struct number_text text = number_text(json_value(number));
    if (json_is_integer(number))
        snprintf(text.text, sizeof text.text, "%lld", json_integer_value(number));
    return text;
}
