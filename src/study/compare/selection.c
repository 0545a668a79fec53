/* Choosing and sorting trials by what their summaries and settings say. */
#include <stdlib.h>
#include <string.h>

#include "base/field.h"
#include "base/scalar.h"
#include "base/text.h"
#include "log/logged_settings.h"
#include "log/notes.h"
#include "study/compare/catalogue.h"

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
    bool dated; /* then the value is in seconds since 1970 */
};

/* In local time, as `list` prints it. */
static bool parse_date(struct condition *condition, struct error *error)
{
    static const char *const formats[] = {"%F", "%F %R", "%F %T", "%FT%R", "%FT%T"};
    for (size_t i = 0; i < COUNT_OF(formats) && strchr("<>", condition->sign); i++) {
        struct tm parts = {.tm_isdst = -1};
        const char *rest = strptime(condition->text, formats[i], &parts);
        if (rest && !*rest) {
            condition->value = (struct rank){(double)mktime(&parts), ""};
            return true;
        }
    }
    return FAIL(error, STATUS_BAD_INPUT,
                "Write a local time after < or >, as in started>2030-01-31 or "
                "\"started<2030-01-31 14:00\".");
}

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
    condition->dated = strcmp(condition->key, "started") == 0;
    if (condition->dated)
        return parse_date(condition, error);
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
    json_auto_t *all = json_copy(trials);
    json_array_clear(trials);
    for (size_t i = 0; sound && i < json_array_size(all); i++) {
        json_t *trial = json_array_get(all, i);
        const json_t *value = by_tag ? NULL : trial_value(trial, condition.key);
        known |= value != NULL;
        sound = check_unit(&condition, value, error);
        struct rank has =
            condition.dated ? (struct rank){(double)trial_started(trial), ""} : rank_of(value);
        if (by_tag ? (notes_find_tag(trial, condition.text) >= 0) == (condition.sign != '!')
                   : holds(&condition, has))
            json_array_append(trials, trial);
    }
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
    AUTO_FREE struct ranked *order = allocated(calloc(count + 1, sizeof *order));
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
    return known || refuse_key(key, error);
}
