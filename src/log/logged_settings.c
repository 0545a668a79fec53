#include "log/logged_settings.h"

#include <stdlib.h>
#include <string.h>

#include "base/scalar.h"
#include "base/text.h"
#include "log/log_reader.h"

/* Each line is "dotted.key: value". They are not parsed further, so any release's keys will do. */
static void add_lines(json_t *settings, const char *text, const char *only)
{
    AUTO_FREE char *copy = allocated(strdup(text));
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
        char *value = only && strncmp(line, only, strlen(only)) != 0 ? NULL : strstr(line, ": ");
        if (!value || *line == '#')
            continue;
        text_make_printable(line);
        *value = '\0';
        value += 2;
        size_t length = strlen(value);
        bool quoted = length >= 2 && *value == '"' && strchr(value + 1, '"') == value + length - 1;
        json_object_set_new(settings, line, json_stringn(value + quoted, length - 2 * quoted));
    }
}

/* With what else decides how a trial goes. `only` may leave out keys that do not begin with it. */
static json_t *settings_of(const json_t *summary, const char *only, struct error *error)
{
    static const char *const conditions[] = {"plant", "version", "controller", "seed"};
    struct log_reader *reader = log_open(json_text(summary, "log"), error);
    if (!reader)
        return NULL;
    json_t *settings = json_object();
    add_lines(settings, log_settings(reader), only);
    for (size_t i = 0; i < COUNT_OF(conditions); i++) {
        const json_t *value = json_object_get(log_about(reader), conditions[i]);
        if (json_is_string(value) || json_is_integer(value))
            json_object_set_new(settings, conditions[i],
                                json_is_string(value) ? json_printable(json_string_value(value))
                                                      : json_string(json_number_text(value).text));
    }
    log_close(reader);
    return settings;
}

/* A key such as "cup" or "start" is logged by its members. NULL if there are none. */
static json_t *members_text(json_t *settings, const char *key)
{
    AUTO_FREE char *text = NULL;
    json_t *value = NULL;
    const char *name = NULL;
    json_object_foreach(settings, name, value)
    {
        if (strncmp(name, key, strlen(key)) == 0 && name[strlen(key)] == '.')
            text_append(&text, "%s%s", text ? " " : "", json_string_value(value));
    }
    return json_string(text);
}

const json_t *trial_value(json_t *summary, const char *key)
{
    if (!json_object_get(summary, key)) {
        json_auto_t *settings = settings_of(summary, key, &(struct error){0});
        json_t *own = json_object_get(settings, key);
        json_object_set_new(summary, key, own ? json_incref(own) : members_text(settings, key));
    }
    return json_object_get(summary, key);
}

static void add_differing(json_t *keys, json_t *settings, const json_t *others)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(settings, key, value)
    {
        if (!json_equal(value, json_object_get(others, key)))
            json_object_set_new(keys, key, json_array());
    }
}

json_t *trials_varying_keys(const json_t *trials, struct error *error)
{
    json_auto_t *first = settings_of(json_array_get(trials, 0), NULL, error);
    json_t *keys = first ? json_object() : NULL;
    for (size_t i = 1; keys && i < json_array_size(trials); i++) {
        json_auto_t *settings = settings_of(json_array_get(trials, i), NULL, error);
        add_differing(keys, first, settings);
        add_differing(keys, settings, first);
        if (!settings)
            json_decrefp(&keys);
    }
    return keys;
}

json_t *trials_differing_settings(const json_t *trials, struct error *error)
{
    json_t *differing = trials_varying_keys(trials, error), *values = NULL;
    for (size_t i = 0; differing && i < json_array_size(trials); i++) {
        json_auto_t *settings = settings_of(json_array_get(trials, i), NULL, error);
        const char *key = NULL;
        json_object_foreach(differing, key, values)
        {
            json_t *value = json_object_get(settings, key);
            json_array_append(values, value ? value : json_null());
        }
    }
    return differing;
}
