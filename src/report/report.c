#include "report/report.h"

#include <stdlib.h>

#include "base/text.h"
#include "log/log_reader.h"
#include "log/logged_settings.h"
#include "log/notes.h"
#include "log/outcome.h"
#include "log/output.h"
#include "log/ulog.h"
#include "report/page.h"
#include "report/thinning.h"

static json_t *base64_json(const unsigned char *bytes, size_t size)
{
    static const char letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = allocated(malloc(size / 3 * 4 + 4));
    size_t length = 0;
    unsigned bits = 0, held = 0;
    for (size_t i = 0; i < size; i++) {
        bits = (bits & 0xff) << 8 | bytes[i];
        for (held += 8; held >= 6; held -= 6)
            text[length++] = letters[bits >> (held - 6) & 63];
    }
    if (held > 0)
        text[length++] = letters[bits << (6 - held) & 63];
    json_t *string = json_stringn_nocheck(text, length);
    free(text);
    return string;
}

/* A column that never changes is stored as one value. */
static json_t *column_json(const struct thinning *thinning, size_t column,
                           const struct field *field)
{
    enum field_type type = field->type == FIELD_FLOAT ? FIELD_FLOAT : FIELD_DOUBLE;
    size_t size = field_size(type), count = thinning->count;
    unsigned char *bytes = allocated(malloc(count * size + 1));
    for (size_t row = 0; row < count; row++)
        field_store(type, bytes + row * size, thinning->rows[row * thinning->columns + column]);
    if (count > 1 && memcmp(bytes, bytes + size, (count - 1) * size) == 0)
        count = 1;
    struct field_label label = field_label(field->name);
    json_t *json =
        json_pack("{s:s, s:s, s:s, s:i, s:o}", "name", field->name, "words", label.words, "unit",
                  label.unit, "size", (int)size, "bytes", base64_json(bytes, count * size));
    free(bytes);
    return json;
}

static void add_columns(json_t *data, struct log_reader *reader, size_t points)
{
    const struct topic *topic = log_topic(reader, "signals");
    struct thinning thinning;
    thinning_init(&thinning, topic->count, points);
    for (const unsigned char *fields; (fields = log_next_signals(reader));) {
        double sample[LOG_FIELDS_MAX];
        for (size_t i = 0; i < topic->count; i++)
            sample[i] = topic_value(topic, (int)i, fields);
        thinning_add(&thinning, sample);
    }
    thinning_finish(&thinning);
    json_t *columns = json_array();
    for (size_t i = 0; i < topic->count; i++)
        json_array_append_new(columns, column_json(&thinning, i, &topic->fields[i]));
    json_object_set_new(data, "columns", columns);
    json_object_set_new(data, "rows", json_integer((json_int_t)thinning.count));
    json_object_set_new(data, "span", json_integer((json_int_t)thinning.span));
    thinning_free(&thinning);
}

static json_t *figures_json(const json_t *summary)
{
    json_t *figures = json_object(), *value = NULL;
    const char *name = NULL;
    json_object_foreach((json_t *)summary, name, value)
    {
        struct field_label label = field_label(name);
        if (outcome_is_figure(name, value))
            json_object_set_new(figures, name,
                                json_pack("{s:s, s:s, s:O, s:b, s:s}", "words", label.words, "unit",
                                          label.unit, "value", value, "whole",
                                          json_is_integer(value), "caveat",
                                          outcome_caveat(summary, name)));
    }
    return figures;
}

/* A page is passed around, so it names its trials by id and leaves out where they lie. */
static json_t *trial_json(json_t *summary, struct log_reader *reader, json_t *measured)
{
    json_t *shown = json_copy(summary);
    json_object_del(shown, "log");
    json_object_del(shown, "settings");
    return json_pack("{s:o, s:s, s:o, s:o?, s:o}", "summary", shown, "plant",
                     outcome_plant(summary), "figures", figures_json(summary), "scene",
                     log_json(reader, "scene"), "measured", measured);
}

static bool put_trial(FILE *out, json_t *summary, size_t points, struct error *error)
{
    const char *path = json_text(summary, "log");
    struct log_reader *reader = log_open(path, error);
    json_t *measured = reader ? notes_load(path, NOTES_WAVE_FILE, error) : NULL;
    bool sound = measured != NULL;
    if (sound) {
        json_t *data = trial_json(summary, reader, measured);
        add_columns(data, reader, points);
        sound = log_sound(reader, error);
        json_object_set_new(data, "damaged", json_boolean(!sound));
        page_data(out, data);
        json_decref(data);
    }
    log_close(reader);
    return sound;
}

bool report_write(json_t *trials, size_t points, const char *path, struct error *error)
{
    size_t count = json_array_size(trials);
    if (count == 0 || count > REPORTED_MAX)
        return FAIL(error, STATUS_BAD_INPUT, "a report takes 1 to %d trials, and there are %zu",
                    REPORTED_MAX, count);
    json_t *settings = trials_differing_settings(trials, error);
    FILE *out = settings ? output_open(path, error) : NULL;
    if (!out) {
        json_decref(settings);
        return false;
    }
    char title[128];
    snprintf(title, sizeof title, "spillrig: %s", json_text(json_array_get(trials, 0), "profile"));
    page_begin(out, title);
    page_data(out, settings);
    json_decref(settings);
    bool sound = true;
    for (size_t i = 0; i < count; i++)
        sound &= put_trial(out, json_array_get(trials, i), points, error);
    page_end(out, "report");
    return output_close(out, path, error) && sound;
}
