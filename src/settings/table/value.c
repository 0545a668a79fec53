#include "settings/table/members.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/files.h"
#include "base/scalar.h"
#include "base/suggest.h"
#include "base/text.h"

static enum field_type storage(const struct key *key)
{
    return key->type == KEY_INTEGER ? integer_type(key->at.size) : FIELD_DOUBLE;
}

static bool check_range(const struct key *key, double value, const char *text, struct error *error)
{
    const double widest = key->type == KEY_INTEGER ? INT32_MAX : HUGE_VAL;
    const double least = key_is_bounded(key) ? key->least : -widest;
    const double most = key_is_bounded(key) ? key->most : widest;
    double slack = 1e-15 * fabs(value); /* a bound may be reached through another unit */
    if (value + slack >= least && value - slack <= most)
        return true;
    char hint[128] = "";
    const char *unit = unit_guess(text, key->unit, least, most);
    if (unit)
        snprintf(hint, sizeof hint, " Did you mean \"%.40s %s\"?", text, unit);
    else if (key->word)
        snprintf(hint, sizeof hint, " It may also be \"%s\".", key->word);
    return FAIL(error, STATUS_BAD_INPUT, "is %s, %s the limit of %s.%s",
                unit_rounded(value, key->unit).text, value < least ? "below" : "above",
                unit_rounded(value < least ? least : most, key->unit).text, hint);
}

static bool read_number(const struct key *key, void *item, const char *text, struct error *error)
{
    double value = key->word_value;
    if (!key->word || strcasecmp(text, key->word) != 0) {
        if (!unit_parse(text, key->unit, &value, error) || !check_range(key, value, text, error))
            return false;
        if (key->type == KEY_INTEGER && value != floor(value))
            return FAIL(error, STATUS_BAD_INPUT, "is %.60s, but must be a whole number.", text);
    }
    field_store(storage(key), item, value);
    return true;
}

static bool read_range(const struct key *key, double ends[2], const char *text, struct error *error)
{
    const char *dots = strstr(text, ".."), *high = dots ? dots + 2 : text;
    const int length = dots ? (int)(dots - text) : (int)strlen(text);
    /* In 40..70 mm the unit is that of both. */
    const bool bare = dots && (int)strspn(text, "0123456789. ") >= length;
    char low[2 * QUANTITY_SIZE];
    snprintf(low, sizeof low, "%.*s%s", length, text,
             bare ? high + strspn(high, "0123456789. ") : "");
    return read_number(key, &ends[0], dots ? low : text, error) &&
           read_number(key, &ends[1], high, error) &&
           (ends[0] <= ends[1] ||
            FAIL(error, STATUS_BAD_INPUT, "is \"%.60s\", but a range must rise.", text));
}

static bool read_flag(bool *item, const char *text, struct error *error)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(text, words[i]) == 0) {
            *item = i % 2;
            return true;
        }
    return FAIL(error, STATUS_BAD_INPUT, "is \"%.60s\", but must be true or false.", text);
}

static bool store_text(const struct key *key, char *item, const char *text, struct error *error)
{
    size_t length = strlen(text);
    if (length >= key->at.size)
        return FAIL(error, STATUS_BAD_INPUT, "is %zu bytes long, above the limit of %zu.", length,
                    key->at.size - 1);
    strncpy(item, text, key->at.size);
    text_make_printable(item);
    if (strcmp(item, text) != 0 || strchr(text, '\n'))
        return FAIL(error, STATUS_BAD_INPUT, "must be one line of printable UTF-8 text.");
    return true;
}

static bool read_choice(const struct key *key, void *item, const char *text, struct error *error)
{
    const char *word = NULL;
    for (size_t i = 0; (word = key_choice(key, i)); i++) {
        if (strcasecmp(text, word) != 0)
            continue;
        if (key->type == KEY_TEXT)
            return store_text(key, item, word, error);
        field_store(storage(key), item, (double)i);
        return true;
    }
    struct suggestion suggestion = {.typed = text};
    for (size_t i = 0; (word = key_choice(key, i)); i++)
        suggestion_offer(&suggestion, word, strlen(word));
    return FAIL(error, STATUS_BAD_INPUT, "cannot be \"%.60s\". %s", text,
                suggestion_text(&suggestion));
}

bool value_read(const struct key *key, void *item, const char *text, const char *file,
                struct error *error)
{
    if (key->is_path && *text) {
        AUTO_FREE char *beside = file_beside(file, text), *whole = file_absolute(beside);
        return store_text(key, item, whole, error);
    }
    if (key_choice(key, 0))
        return read_choice(key, item, text, error);
    if (key->type == KEY_TEXT)
        return store_text(key, item, text, error);
    if (!*text)
        return FAIL(error, STATUS_BAD_INPUT, "has no value. Give it one, or remove it.");
    if (key->type == KEY_FLAG)
        return read_flag(item, text, error);
    return key->is_range ? read_range(key, item, text, error) : read_number(key, item, text, error);
}

static bool needs_quotes(const char *text)
{
    for (const char *c = text; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr("_/", *c) && (c == text || !strchr("-.", *c)))
            return true;
    return !*text;
}

static void write_text(FILE *out, const char *text)
{
    if (!needs_quotes(text)) {
        fputs(text, out);
        return;
    }
    fputc('"', out);
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        /* YAML reads some characters of these two blocks as line breaks, and forbids others. */
        if ((c[0] == 0xef || c[0] == 0xe2) && c[1] && c[2]) {
            fprintf(out, "\\u%04x", (c[0] & 0xfU) << 12 | (c[1] & 0x3fU) << 6 | (c[2] & 0x3fU));
            c += 2;
        } else if (*c < ' ' || *c == '"' || *c == '\\') {
            fprintf(out, "\\x%02x", *c);
        } else {
            fputc(*c, out);
        }
    }
    fputc('"', out);
}

static void write_number(FILE *out, const struct key *key, double value)
{
    const bool in_list = key->at.shape != SHAPE_ONE && key->at.shape != SHAPE_EACH;
    if (key->word && (value == key->word_value || (isnan(value) && isnan(key->word_value))))
        fputs(key->word, out);
    else if (key->choices)
        write_text(out, key->choices[(size_t)value]);
    else
        fputs(unit_exact(value, key->unit, in_list).text, out);
}

void value_write(FILE *out, const struct key *key, const void *item)
{
    const double *ends = key->is_range ? item : NULL;
    if (key->type == KEY_FLAG)
        fputs(*(const bool *)item ? "true" : "false", out);
    else if (key->type == KEY_TEXT)
        write_text(out, item);
    else
        write_number(out, key, field_load(storage(key), item));
    if (ends && ends[1] != ends[0]) {
        fputs("..", out);
        write_number(out, key, ends[1]);
    }
}
