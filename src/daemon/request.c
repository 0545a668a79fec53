#include "daemon/request.h"

#include <string.h>

static const char *const names[REQUEST_KINDS] = {
    [REQUEST_STATUS] = "status",   [REQUEST_SETTINGS] = "settings", [REQUEST_TRIALS] = "trials",
    [REQUEST_RUN] = "run",         [REQUEST_STOP] = "stop",         [REQUEST_ENABLE] = "enable",
    [REQUEST_DISABLE] = "disable", [REQUEST_RESET] = "reset",       [REQUEST_READY] = "ready",
    [REQUEST_PARK] = "park",       [REQUEST_GRIP] = "grip",         [REQUEST_RELEASE] = "release",
    [REQUEST_JOG] = "jog",         [REQUEST_GAINS] = "gains",
};

const char *request_name(enum request_kind kind)
{
    return names[kind];
}

static bool find_kind(struct request *request, struct error *error)
{
    const char *name = json_string_value(json_object_get(request->json, "command"));
    char all[256] = "";
    for (request->kind = 0; request->kind < REQUEST_KINDS; request->kind++) {
        if (name && strcmp(name, names[request->kind]) == 0)
            return true;
        snprintf(all + strlen(all), sizeof all - strlen(all), "%s%s", *all ? ", " : "",
                 names[request->kind]);
    }
    return FAIL(error, STATUS_BAD_INPUT, "a request needs a \"command\", which is one of: %s.",
                all);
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

/* Each format ends in "!", which refuses a member that it does not name. */
static int unpack(struct request *request, json_t **set, json_t **with, json_error_t *why)
{
    json_t *json = request->json, *command = NULL;
    struct vec3 *by = &request->by;
    int spill = 0, faults = 0, failed = 0;
    switch (request->kind) {
    case REQUEST_STATUS:
        return json_unpack_ex(json, why, 0, "{s:o, s?b !}", "command", &command, "signals",
                              &request->signals);
    case REQUEST_STOP: /* lenient: nothing about its form may keep a stop from acting */
        request->now = json_is_true(json_object_get(json, "now"));
        return 0;
    case REQUEST_DISABLE:
        return json_unpack_ex(json, why, 0, "{s:o, s?b !}", "command", &command, "confirm",
                              &request->confirm);
    case REQUEST_JOG:
        return json_unpack_ex(json, why, 0, "{s:o, s:[FFF!] !}", "command", &command, "by", &by->x,
                              &by->y, &by->z);
    case REQUEST_GAINS:
        return json_unpack_ex(json, why, 0, "{s:o, s:o !}", "command", &command, "set", set);
    case REQUEST_RUN:
        failed = json_unpack_ex(
            json, why, 0, "{s:o, s?s, s?o, s?o, s?s, s?s, s?o, s?b, s?b, s?I, s?F, s?I !}",
            "command", &command, "profile", &request->sources.profile, "set", set, "with", with,
            "settings", &request->settings, "file", &request->file, "lines", &request->lines,
            "allow_spill", &spill, "allow_faults", &faults, "seed", &request->seed, "calm_mm",
            &request->calm, "stops", &request->stops);
        request->permissions = (struct permissions){spill, faults};
        request->calm /= 1000;
        return failed;
    default:
        return json_unpack_ex(json, why, 0, "{s:o !}", "command", &command);
    }
}

bool request_parse(struct request *request, const char *line, size_t length, struct error *error)
{
    json_error_t why;
    *request =
        (struct request){.json = json_loadb(line, length, JSON_REJECT_DUPLICATES, &why), .seed = 1};
    if (!request->json)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "column %d: %s. Send one JSON object a line, such as {\"command\": \"status\"}.",
            why.column, why.text);
    if (!find_kind(request, error))
        return false;
    json_t *set = NULL, *with = NULL;
    if (unpack(request, &set, &with, &why) != 0)
        return FAIL(error, STATUS_BAD_INPUT, "%s: %s. The manual's socket page lists its members.",
                    names[request->kind], why.text);
    struct settings_sources *sources = &request->sources;
    if (request->kind == REQUEST_RUN && !sources->profile && !request->settings)
        return FAIL(error, STATUS_BAD_INPUT, "run: give a \"profile\", such as \"sweep\".");
    return take_texts(set, "set", sources->set, &sources->set_count, error) &&
           take_texts(with, "with", sources->with, &sources->with_count, error);
}

void request_free(struct request *request)
{
    json_decref(request->json);
}
