#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

void free_pointed(void *pointer)
{
    free(*(void **)pointer);
}

char *text_vformat(const char *format, va_list arguments)
{
    char *text = NULL;
    return allocated(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *text_make_one_line(char *text)
{
    text_make_printable(text);
    for (char *end = text; (end = strchr(end, '\n'));)
        *end = ' ';
    return text;
}

void text_append(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *more = text_vformat(format, arguments);
    va_end(arguments);
    const size_t length = *text ? strlen(*text) : 0, size = strlen(more) + 1;
    *text = allocated(realloc(*text, length + size));
    memcpy(*text + length, more, size);
}

json_t *json_printable(const char *text)
{
    AUTO_FREE char *copy = allocated(strdup(text));
    text_make_printable(copy);
    return json_string(copy);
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

double json_number_at(const json_t *object, const char *path)
{
    for (size_t length; (length = strcspn(path, ".")); path += length + (path[length] == '.'))
        object = json_is_array(object) ? json_array_get(object, strtoul(path, NULL, 10))
                                       : json_object_getn(object, path, length);
    return json_value(object);
}

bool json_flag(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

json_t *json_lines(const char *text)
{
    json_t *lines = json_array();
    for (const char *end; (end = strchr(text, '\n')); text = end + 1)
        json_array_append_new(lines, json_stringn(text, (size_t)(end - text)));
    return lines;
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
    AUTO_FREE char *copy = allocated(strdup(text));
    fputs(text_make_one_line(copy), out);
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
