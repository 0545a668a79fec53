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
#include "report/study.h"
#include "report/thinning.h"
#include "study/compare/catalogue.h"

static json_t *base64_json(const unsigned char *bytes, size_t size)
{
    static const char letters[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    AUTO_FREE char *text = allocated(malloc(size / 3 * 4 + 4));
    size_t length = 0;
    unsigned bits = 0, held = 0;
    for (size_t i = 0; i < size; i++) {
        bits = (bits & 0xff) << 8 | bytes[i];
        for (held += 8; held >= 6; held -= 6)
            text[length++] = letters[bits >> (held - 6) & 63];
    }
    if (held > 0)
        text[length++] = letters[bits << (6 - held) & 63];
    return json_stringn_nocheck(text, length);
}

/* A column that never changes is stored as one value. */
static json_t *column_json(const struct thinning *thinning, size_t column,
                           const struct field *field)
{
    enum field_type type = field->type == FIELD_FLOAT ? FIELD_FLOAT : FIELD_DOUBLE;
    size_t size = field_size(type), count = thinning->count;
    AUTO_FREE unsigned char *bytes = allocated(malloc(count * size + 1));
    for (size_t row = 0; row < count; row++)
        field_store(type, bytes + row * size, thinning->rows[row * thinning->columns + column]);
    if (count > 1 && memcmp(bytes, bytes + size, (count - 1) * size) == 0)
        count = 1;
    struct field_label label = field_label(field->name);
    return json_pack("{s:s, s:s, s:s, s:i, s:o}", "name", field->name, "words", label.words, "unit",
                     label.unit, "size", (int)size, "bytes", base64_json(bytes, count * size));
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
    for (size_t i = 0; i < topic->count; i++)
        json_append_to(data, "columns", column_json(&thinning, i, &topic->fields[i]));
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
            json_object_set_new(
                figures, name,
                json_pack("{s:s, s:s, s:o, s:b, s:s}", "words", label.words, "unit", label.unit,
                          "value", json_finite(outcome_figure(summary, name)), "whole",
                          json_is_integer(value), "caveat", outcome_caveat(summary, name)));
    }
    return figures;
}

/* A page is passed around, so it names its trials by id and leaves out where they lie. */
static bool put_trial(FILE *out, json_t *summary, size_t points, struct error *error)
{
    const char *path = json_text(summary, "log");
    json_auto_t *measured = notes_load(path, NOTES_WAVE_FILE, error);
    struct log_reader *reader = measured ? log_open(path, error) : NULL;
    if (!reader)
        return false;
    json_auto_t *data = json_pack("{s:o, s:s, s:o, s:o?, s:O}", "summary", json_copy(summary),
                                  "plant", outcome_plant(summary), "figures", figures_json(summary),
                                  "scene", log_json(reader, "scene"), "measured", measured);
    json_object_del(json_object_get(data, "summary"), "log");
    add_columns(data, reader, points);
    const bool sound = log_sound(reader, error);
    json_object_set_new(data, "damaged", json_boolean(!sound));
    page_data(out, data);
    log_close(reader);
    return sound;
}

/* `study` is released, and may be NULL. */
static bool write_page(const char *title, json_t *study, json_t *trials, size_t points,
                       const char *path, struct error *error)
{
    json_t *settings =
        json_array_size(trials) > 0 ? trials_differing_settings(trials, error) : json_object();
    json_auto_t *heading = json_pack("{s:o, s:o?, s:o?}", "title", json_printable(title),
                                     "settings", settings, "study", study);
    FILE *out = settings ? output_open(path, error) : NULL;
    if (!out)
        return false;
    page_begin(out, title);
    page_data(out, heading);
    bool sound = true;
    for (size_t i = 0; i < json_array_size(trials); i++)
        sound &= put_trial(out, json_array_get(trials, i), points, error);
    page_end(out, "report");
    return output_close(out, path, error) && sound;
}

bool report_write(json_t *trials, size_t points, const char *path, struct error *error)
{
    const size_t count = json_array_size(trials);
    if (count == 0 || count > REPORTED_MAX)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "a report takes 1 to %d trials, and there are %zu. More can be grouped with --by.",
            REPORTED_MAX, count);
    return write_page(json_text(json_array_get(trials, 0), "profile"), NULL, trials, points, path,
                      error);
}

/* Each trial is [seed, verdict, reason, its figures]. */
static json_t *study_json(const struct study *study)
{
    json_t *json = json_pack("{s:o, s:i}", "figures", study_figures_json(study, true), "baseline",
                             (int)study_baseline(study));
    for (int i = 0; i < study->figure_count; i++)
        json_append_to(json, "titles", json_string(field_label(study->figures[i]).title));
    for (const struct group *group = study->groups; group < study->groups + study->group_count;
         group++) {
        json_t *shown = group_json(study, group);
        for (const struct result *one = group->results; one < group->results + group->count; one++)
            if (one->ending != ENDING_NONE)
                json_append_to(shown, "trials",
                               json_pack("[I, s, o, o]", (json_int_t)one->seed,
                                         ending_name(one->ending),
                                         json_printable(one->reason ? one->reason : ""),
                                         page_numbers(one->figures, study->figure_count)));
        json_append_to(json, "groups", shown);
    }
    return json;
}

bool report_write_study(const struct study *study, const char *title, size_t points,
                        const char *path, struct error *error)
{
    json_auto_t *trials = json_array();
    for (long g = 0; g < study->group_count && json_array_size(trials) < REPORTED_MAX; g++) {
        const struct result *worst = group_census(study, &study->groups[g]).worst;
        if (!worst || !worst->log)
            continue;
        json_t *summary = trial_summary(worst->log, error);
        if (json_array_append_new(trials, summary) != 0)
            return false;
        json_object_set_new(summary, "group", json_integer(g));
    }
    return write_page(title, study_json(study), trials, points, path, error);
}
