#include "daemon/request.h"

#include <string.h>

#include "daemon/channel.h"

/* A value takes up to a hundred times its text in memory, so they are counted before parsing. */
enum { OTHER_VALUES_MAX = 1000 };

static atomic_long all_numbers; /* in the requests that are being served */

/* A request with few numbers always finds room, so that others cannot keep out a stop. */
static bool is_small_enough(struct request *request, const char *line, size_t length,
                            struct error *error)
{
    long commas = 0, others = 0;
    bool quoted = false;
    for (size_t i = 0; i < length; i += quoted && line[i] == '\\' ? 2 : 1) {
        commas += !quoted && line[i] == ',';
        others += !quoted && (line[i] == '"' || line[i] == '[' || line[i] == '{');
        quoted ^= line[i] == '"';
    }
    request->numbers = commas > OTHER_VALUES_MAX ? commas : 0;
    all_numbers += request->numbers;
    bool room = all_numbers <= CHANNEL_NUMBERS_MAX || !request->numbers;
    return (room && others <= OTHER_VALUES_MAX) ||
           FAIL(error, STATUS_BAD_INPUT,
                "a request may hold %d texts, lists and objects, and all that are being served %d "
                "numbers. Put more in a settings file.",
                OTHER_VALUES_MAX, CHANNEL_NUMBERS_MAX);
}

static bool find_type(struct request *request, struct error *error)
{
    for (request->type = request_types; request->type->name; request->type++)
        if (strcmp(json_text(request->json, "command"), request->type->name) == 0)
            return true;
    AUTO_FREE char *all = NULL;
    for (const struct request_type *type = request_types; type->name; type++)
        text_append(&all, "%s%s", all ? ", " : "", type->name);
    return FAIL(error, STATUS_BAD_INPUT, "a request needs a \"command\", which is one of: %s.",
                all);
}

static bool has_its_members(const struct request *request, struct error *error)
{
    const struct request_type *type = request->type;
    char known[256], word[64];
    snprintf(known, sizeof known, " command %s ", type->members);
    for (void *at = json_object_iter(request->json); at;
         at = json_object_iter_next(request->json, at)) {
        const char *key = json_object_iter_key(at);
        snprintf(word, sizeof word, " %s ", key);
        if (strchr(key, ' ') || !*key || !strstr(known, word))
            return FAIL(error, STATUS_BAD_INPUT, "%s has no member \"%s\". It has:%s", type->name,
                        key, known);
    }
    return !type->needs || json_object_get(request->json, type->needs) ||
           FAIL(error, STATUS_BAD_INPUT, "%s: give \"%s\".", type->name, type->needs);
}

static bool take_texts(const json_t *array, const char *name, const char **texts, int *count,
                       struct error *error)
{
    bool sound = !array || (json_is_array(array) && json_array_size(array) <= OVERRIDES_MAX);
    for (*count = 0; sound && (size_t)*count < json_array_size(array); ++*count) {
        texts[*count] = json_string_value(json_array_get(array, *count));
        sound = texts[*count] != NULL;
    }
    return sound || FAIL(error, STATUS_BAD_INPUT, "\"%s\" must be a list of at most %d strings.",
                         name, OVERRIDES_MAX);
}

static bool unpack(struct request *request, struct error *error)
{
    struct settings_sources *sources = &request->sources;
    struct vec3 *by = &request->by, *to = &request->to;
    json_t *set = NULL, *with = NULL;
    int spill = 0, faults = 0;
    json_error_t why;
    if (json_unpack_ex(
            request->json, &why, 0,
            "{s?b, s?b, s?[FFF!], s?[FFF!], s?s, s?o, s?o, s?s, s?s, s?o, s?b, s?b, s?I, s?F, s?I}",
            "signals", &request->signals, "confirm", &request->confirm, "by", &by->x, &by->y,
            &by->z, "to", &to->x, &to->y, &to->z, "profile", &sources->profile, "set", &set, "with",
            &with, "settings", &request->settings, "file", &request->file, "lines", &request->lines,
            "allow_spill", &spill, "allow_faults", &faults, "seed", &request->seed, "calm_mm",
            &request->calm, "stops", &request->stops) != 0)
        return FAIL(error, STATUS_BAD_INPUT, "%s: %s. The manual's daemon page lists its members.",
                    request->type->name, why.text);
    request->permissions = (struct permissions){.spill = spill, .faults = faults};
    request->calm /= 1000;
    if (strcmp(request->type->name, "run") == 0 && !sources->profile && !request->settings)
        return FAIL(error, STATUS_BAD_INPUT, "run: give a \"profile\", such as \"sweep\".");
    return take_texts(set, "set", sources->set, &sources->set_count, error) &&
           take_texts(with, "with", sources->with, &sources->with_count, error);
}

bool request_parse(struct request *request, const char *line, size_t length, struct error *error)
{
    json_error_t why;
    *request = (struct request){.seed = 1};
    if (!is_small_enough(request, line, length, error))
        return false;
    request->json = json_loadb(line, length, JSON_REJECT_DUPLICATES, &why);
    if (!request->json)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "column %d: %s. Send one JSON object a line, such as {\"command\": \"status\"}.",
            why.column, why.text);
    request->now = json_is_true(json_object_get(request->json, "now"));
    return find_type(request, error) &&
           (!request->type->members || (has_its_members(request, error) && unpack(request, error)));
}

void request_free(struct request *request)
{
    json_decref(request->json);
    all_numbers -= request->numbers;
}
