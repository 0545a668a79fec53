#include "log/notes.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/field.h"
#include "base/text.h"

enum { NOTES_FORMAT = 1 };

/* People edit these files, and a member of another type would lose what is added to it. */
static const char *misshapen(const json_t *notes)
{
    const json_t *tags = json_object_get(notes, "tags"), *texts = json_object_get(notes, "notes");
    const json_t *observed = json_object_get(notes, "observed");
    if (!json_is_object(notes))
        return "not a JSON object";
    if ((tags && !json_is_array(tags)) || (texts && !json_is_array(texts)))
        return "\"tags\" and \"notes\" must be arrays";
    return observed && !json_is_object(observed) ? "\"observed\" must be an object" : NULL;
}

json_t *notes_load(const char *log, const char *file, struct error *error)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s%s", log, file);
    if (access(path, F_OK) != 0)
        return json_object();
    json_error_t problem;
    json_t *notes = json_load_file(path, 0, &problem);
    if (!misshapen(notes))
        return notes;
    error_set(error, STATUS_BAD_INPUT, "%s:%d: %s. Mend this file of notes, or remove it.", path,
              notes ? 1 : problem.line, notes ? misshapen(notes) : problem.text);
    json_decref(notes);
    return NULL;
}

bool notes_save(const char *log, const char *file, json_t *notes, struct error *error)
{
    char path[PATH_MAX + 32], draft[sizeof path + 8];
    snprintf(path, sizeof path, "%s%s", log, file);
    snprintf(draft, sizeof draft, "%s.new", path);
    json_object_set_new(notes, "format", json_integer(NOTES_FORMAT));
    FILE *out = fopen(draft, "we");
    bool saved = out && json_dumpf(notes, out, JSON_REAL_PRECISION(12)) == 0 &&
                 fputc('\n', out) != EOF && fflush(out) == 0 && fsync(fileno(out)) == 0 &&
                 rename(draft, path) == 0;
    if (!saved) {
        error_set(error, STATUS_BAD_INPUT, "cannot write %s: %s", path, strerror(errno));
        unlink(draft);
    }
    if (out)
        fclose(out);
    return saved;
}

/* What was seen outranks what was estimated. The log's own verdict is kept beside it. */
static void heed_observations(json_t *summary, const json_t *observed)
{
    const json_t *spilled = json_object_get(observed, "spilled");
    if (!(spilled ? json_is_true(spilled) : json_number_in(observed, "lost_g") > 0))
        return;
    json_object_set_new(summary, "spilled", json_true());
    if (strcmp(json_text(summary, "verdict"), "pass") == 0)
        json_object_update_new(
            summary, json_pack("{s:s, s:s, s:s}", "verdict", "fail", "logged_verdict", "pass",
                               "reason", "Seen to spill, though its log says that it passed."));
}

bool notes_join(json_t *summary, const char *log, struct error *error)
{
    json_auto_t *notes = notes_load(log, NOTES_FILE, error);
    json_t *joined = json_pack("{s:[], s:[], s:{}}", "tags", "notes", "observed");
    json_object_update_existing(joined, notes);
    json_object_update_new(summary, joined);
    heed_observations(summary, json_object_get(notes, "observed"));
    return notes != NULL;
}

int notes_find_tag(const json_t *notes, const char *tag)
{
    const json_t *tags = json_object_get(notes, "tags");
    for (size_t i = 0; i < json_array_size(tags); i++)
        if (strcmp(json_item_text(tags, i), tag) == 0)
            return (int)i;
    return -1;
}

void notes_print(FILE *out, const json_t *summary)
{
    const char *key = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(summary, "observed"), key, value)
    {
        struct field_label label = field_label(key);
        const char *flag = json_is_true(value) ? "yes" : "no";
        fputs("  observed: ", out);
        text_print(out, label.words);
        fprintf(out, " %s%s%s\n", json_is_boolean(value) ? flag : json_number_text(value).text,
                *label.unit ? " " : "", label.unit);
    }
    const json_t *tags = json_object_get(summary, "tags");
    for (size_t i = 0; i < json_array_size(tags); i++) {
        fputs(i == 0 ? "  tags: " : ", ", out);
        text_print(out, json_item_text(tags, i));
        fputs(i + 1 == json_array_size(tags) ? "\n" : "", out);
    }
    const json_t *notes = json_object_get(summary, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++) {
        fputs("  note: ", out);
        text_print(out, json_item_text(notes, i));
        fputc('\n', out);
    }
}
