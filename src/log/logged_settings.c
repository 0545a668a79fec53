#include "log/logged_settings.h"

#include <stdlib.h>
#include <string.h>

#include "base/scalar.h"
#include "base/text.h"
#include "log/log_reader.h"

/* Each line is "dotted.key: value". They are not parsed further, so any release's keys will do. */
static json_t *settings_of(const char *text)
{
    json_t *settings = json_object();
    char *copy = allocated(strdup(text));
    text_make_printable(copy);
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
        char *value = strstr(line, ": ");
        if (!value || *line == '#')
            continue;
        *value = '\0';
        value += 2;
        size_t length = strlen(value);
        bool quoted = length >= 2 && *value == '"' && strchr(value + 1, '"') == value + length - 1;
        json_object_set_new(settings, line, json_stringn(value + quoted, length - 2 * quoted));
    }
    free(copy);
    return settings;
}

/* Beside its settings, these decide how a trial goes. */
static void add_conditions(json_t *settings, const json_t *about)
{
    static const char *const keys[] = {"plant", "version", "controller"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (*json_text(about, keys[i]))
            json_object_set_new(settings, keys[i], json_printable(json_text(about, keys[i])));
    const json_t *seed = json_object_get(about, "seed");
    if (seed)
        json_object_set_new(settings, "seed", json_sprintf("%lld", json_integer_value(seed)));
}

/* Kept in the summary as "settings". NULL on failure. */
static const json_t *trial_settings(json_t *summary, struct error *error)
{
    if (!json_object_get(summary, "settings")) {
        struct log_reader *reader = log_open(json_text(summary, "log"), error);
        if (!reader)
            return NULL;
        json_object_set_new(summary, "settings", settings_of(log_settings(reader)));
        add_conditions(json_object_get(summary, "settings"), log_about(reader));
        log_close(reader);
    }
    return json_object_get(summary, "settings");
}

/* Reads only that key's line, so that a search of many trials stays small and quick. */
static json_t *logged_setting(const char *path, const char *key)
{
    struct log_reader *reader = log_open(path, &(struct error){0});
    if (!reader)
        return NULL;
    const size_t length = strlen(key);
    const char *line = log_settings(reader);
    while (*line && (strncmp(line, key, length) != 0 || line[length] != ':')) {
        line = strchrnul(line, '\n');
        line += *line != '\0';
    }
    char *alone = allocated(strndup(line, strcspn(line, "\n")));
    json_t *settings = settings_of(alone);
    add_conditions(settings, log_about(reader));
    json_t *value = json_incref(json_object_get(settings, key));
    json_decref(settings);
    free(alone);
    log_close(reader);
    return value;
}

const json_t *trial_value(json_t *summary, const char *key)
{
    if (!json_object_get(summary, key))
        json_object_set_new(summary, key, logged_setting(json_text(summary, "log"), key));
    return json_object_get(summary, key);
}

static void add_if_differing(json_t *differing, json_t *trials, const char *key)
{
    json_t *values = json_array();
    bool differs = false;
    for (size_t i = 0; i < json_array_size(trials); i++) {
        json_t *value =
            json_object_get(json_object_get(json_array_get(trials, i), "settings"), key);
        json_array_append(values, value ? value : json_null());
        differs |= !json_equal(json_array_get(values, 0), json_array_get(values, i));
    }
    if (differs)
        json_object_set(differing, key, values);
    json_decref(values);
}

json_t *trials_differing_settings(json_t *trials, struct error *error)
{
    json_t *keys = json_object();
    for (size_t i = 0; i < json_array_size(trials); i++) {
        const json_t *settings = trial_settings(json_array_get(trials, i), error);
        if (!settings) {
            json_decref(keys);
            return NULL;
        }
        json_object_update_missing(keys, (json_t *)settings);
    }
    json_t *differing = json_object(), *value = NULL;
    const char *key = NULL;
    json_object_foreach(keys, key, value)
    {
        add_if_differing(differing, trials, key);
    }
    json_decref(keys);
    return differing;
}

json_t *trials_varying_keys(const json_t *trials, struct error *error)
{
    json_t *varying = json_object(), *first = json_copy(json_array_get(trials, 0));
    bool sound = true;
    for (size_t i = 1; sound && i < json_array_size(trials); i++) {
        json_t *pair = json_pack("[O, o]", first, json_copy(json_array_get(trials, i)));
        sound = json_object_update_new(varying, trials_differing_settings(pair, error)) == 0;
        json_decref(pair);
    }
    json_object_del(varying, "seed");
    json_t *keys = sound ? json_array() : NULL;
    for (void *at = json_object_iter(varying); at; at = json_object_iter_next(varying, at))
        json_array_append_new(keys, json_string(json_object_iter_key(at)));
    json_decref(varying);
    json_decref(first);
    return keys;
}
