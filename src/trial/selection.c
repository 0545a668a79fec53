#include "trial/selection.h"

#include <stdlib.h>
#include <string.h>

#include "math/scalar.h"
#include "trial/field.h"
#include "trial/log_reader.h"
#include "trial/notes.h"
#include "trial/text.h"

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

const json_t *trial_settings(json_t *summary, struct error *error)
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

const json_t *trial_value(json_t *summary, const char *key)
{
    json_t *value = json_object_get(summary, key);
    if (value)
        return value;
    /* Only this one is kept, so that a search of many trials stays small. */
    bool had = json_object_get(summary, "settings");
    value = json_object_get(trial_settings(summary, &(struct error){0}), key);
    if (value && !had)
        json_object_set(summary, key, value);
    if (!had)
        json_object_del(summary, "settings");
    return value;
}

/* A value as it is ordered: the number that it begins with, if any, and the text after that. */
struct rank {
    double number;
    const char *text;
};

static struct rank rank_of_text(const char *text)
{
    char *rest = NULL;
    double number = strtod(text, &rest);
    if (rest == text || !isfinite(number) || *rest == '-') /* an id or a date is text */
        return (struct rank){NAN, text};
    return (struct rank){number, rest + strspn(rest, " ")};
}

static struct rank rank_of(const json_t *value)
{
    if (json_is_string(value))
        return rank_of_text(json_string_value(value));
    if (json_is_boolean(value))
        return (struct rank){NAN, json_is_true(value) ? "true" : "false"};
    return (struct rank){json_value(value), ""};
}

static bool refuse_key(const char *key, struct error *error)
{
    return FAIL(error, STATUS_BAD_INPUT,
                "no trial has \"%s\". Give a setting's key, or a member of \"show --json\" such as "
                "strategy or peak_wave_mm.",
                key);
}

struct condition {
    char key[128];
    char sign; /* one of = ! < > */
    bool or_equal;
    const char *text;
    struct rank value;
};

static bool parse_condition(const char *text, struct condition *condition, struct error *error)
{
    size_t length = strcspn(text, "=!<>");
    const char *sign = text + length;
    while (length > 0 && text[length - 1] == ' ')
        length--;
    if (length == 0 || !*sign || (*sign == '!' && sign[1] != '='))
        return FAIL(error, STATUS_BAD_INPUT,
                    "\"%s\" is not a condition. Write KEY=VALUE, KEY!=VALUE, KEY<N or KEY>N.",
                    text);
    *condition = (struct condition){.sign = *sign, .or_equal = sign[1] == '='};
    snprintf(condition->key, sizeof condition->key, "%.*s", (int)length, text);
    condition->text = sign + 1 + condition->or_equal;
    condition->text += strspn(condition->text, " ");
    condition->value = rank_of_text(condition->text);
    if (strchr("<>", *sign) && isnan(condition->value.number))
        return FAIL(error, STATUS_BAD_INPUT, "\"%s\" needs a number after its sign", text);
    return true;
}

static bool holds(const struct condition *condition, struct rank has)
{
    struct rank asked = condition->value;
    bool equal =
        isnan(has.number) || isnan(asked.number)
            ? isnan(has.number) && strcasecmp(has.text, condition->text) == 0
            : has.number == asked.number && (!*has.text || strcasecmp(has.text, asked.text) == 0);
    if (condition->sign == '=' || condition->sign == '!')
        return equal == (condition->sign == '=');
    return (condition->or_equal && equal) ||
           (condition->sign == '<' ? has.number < asked.number : has.number > asked.number);
}

/* Numbers are compared as they are written, so a unit that differs would give a wrong answer. */
static bool check_unit(const struct condition *condition, const json_t *value, struct error *error)
{
    struct rank has = rank_of(value), asked = condition->value;
    const char *unit = json_is_number(value) ? field_label(condition->key).unit : has.text;
    if (isnan(has.number) || isnan(asked.number) || strcmp(unit, asked.text) == 0 ||
        (json_is_number(value) && !*asked.text))
        return true;
    return FAIL(error, STATUS_BAD_INPUT, "%s is kept as \"%g %s\". Write its value in that unit.",
                condition->key, has.number, unit);
}

bool trials_filter(json_t *trials, const char *text, struct error *error)
{
    struct condition condition;
    if (!parse_condition(text, &condition, error))
        return false;
    bool by_tag = strcmp(condition.key, "tag") == 0, sound = true;
    bool known = by_tag || json_array_size(trials) == 0;
    json_t *kept = json_array();
    for (size_t i = 0; sound && i < json_array_size(trials); i++) {
        json_t *trial = json_array_get(trials, i);
        const json_t *value = by_tag ? NULL : trial_value(trial, condition.key);
        known |= value != NULL;
        sound = check_unit(&condition, value, error);
        if (by_tag ? (notes_find_tag(trial, condition.text) >= 0) == (condition.sign != '!')
                   : holds(&condition, rank_of(value)))
            json_array_append(kept, trial);
    }
    json_array_clear(trials);
    json_array_extend(trials, kept);
    json_decref(kept);
    return sound && (known || refuse_key(condition.key, error));
}

struct ranked {
    struct rank rank;
    int direction;
    size_t place;
    json_t *trial;
};

static int by_rank(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    int order = (a->rank.number > b->rank.number) - (a->rank.number < b->rank.number);
    if (!isnan(a->rank.number) != !isnan(b->rank.number))
        return isnan(a->rank.number) ? 1 : -1;
    if (order == 0)
        order = strcmp(a->rank.text, b->rank.text);
    return order ? order * a->direction : (a->place > b->place) - (a->place < b->place);
}

bool trials_sort(json_t *trials, const char *key, struct error *error)
{
    int direction = *key == '-' ? -1 : 1;
    key += direction < 0;
    size_t count = json_array_size(trials);
    struct ranked *order = allocated(calloc(count + 1, sizeof *order));
    bool known = count == 0;
    for (size_t i = 0; i < count; i++) {
        json_t *trial = json_array_get(trials, i);
        const json_t *value = trial_value(trial, key);
        known |= value != NULL;
        order[i] = (struct ranked){rank_of(value), direction, i, json_incref(trial)};
    }
    qsort(order, count, sizeof *order, by_rank);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(trials, i, order[i].trial);
    free(order);
    return known || refuse_key(key, error);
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
