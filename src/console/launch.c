#include "console/launch.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/scalar.h"
#include "base/text.h"
#include "embedded.h"
#include "plan/strategy.h"
#include "settings/settings.h"
#include "settings/table/members.h"

enum { FILL_STEP_MM = 5, PICKS_MAX = 99 };

static const char *const labels[LAUNCH_FIELDS] = {"strategy", "cup", "fill", "repeats"};
static const char *const keys[LAUNCH_REPEATS] = {"strategy", "cup", "cup.fill"};

void launch_open(struct launch *launch)
{
    static const char folder[] = "profiles/";
    json_decref(launch->profiles);
    launch->profiles = json_array();
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        const char *name = file->path + sizeof folder - 1, *ending = strstr(file->path, ".yaml");
        if (strncmp(file->path, folder, sizeof folder - 1) == 0 && ending && !strchr(name, '/'))
            json_array_append_new(launch->profiles, json_stringn(name, (size_t)(ending - name)));
    }
    glob_t found = {0};
    glob("./*.{yaml,yml}", GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        json_array_append_new(launch->profiles, json_path(found.gl_pathv[i]));
    globfree(&found);
    launch->profile %= (int)json_array_size(launch->profiles);
}

/* False past the last. */
static bool value_of(enum launch_field field, int pick, char *value, size_t size)
{
    if (field == LAUNCH_REPEATS)
        return snprintf(value, size, "%d", pick + 1) > 0;
    if (pick == 0)
        return snprintf(value, size, "as in the profile") > 0;
    if (field == LAUNCH_FILL)
        return snprintf(value, size, "%d mm", pick * FILL_STEP_MM) > 0;
    if (field == LAUNCH_STRATEGY)
        return strategy_at(pick - 1) &&
               snprintf(value, size, "%s", strategy_at(pick - 1)->name) > 0;
    const struct key *key = lookup_key(settings_keys(), keys[field], &(bool){false});
    return key && lookup_name(key, (size_t)pick - 1, value, size);
}

void launch_change(struct launch *launch, int way)
{
    struct launch_text text;
    const int pick = (int)clamp(launch->picks[launch->field] + way, 0, PICKS_MAX);
    if (value_of(launch->field, pick, text.value, sizeof text.value))
        launch->picks[launch->field] = pick;
}

struct launch_text launch_text(const struct launch *launch, enum launch_field field)
{
    struct launch_text text = {.label = labels[field]};
    value_of(field, launch->picks[field], text.value, sizeof text.value);
    return text;
}

json_t *launch_request(const struct launch *launch)
{
    const char *picked = json_item_text(launch->profiles, (size_t)launch->profile);
    char *path = *picked == '.' ? file_absolute(picked) : NULL;
    json_t *request =
        json_pack("{s:s, s:o}", "command", "run", "profile", json_path(path ? path : picked));
    free(path);
    for (enum launch_field field = 0; field < LAUNCH_REPEATS; field++)
        if (launch->picks[field] > 0)
            json_append_to(request, "set",
                           json_sprintf("%s=%s", keys[field], launch_text(launch, field).value));
    return request;
}
