#include "cli/trials.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/text.h"
#include "study/compare/catalogue.h"
#include "study/compare/selection.h"

bool cli_has_filters(const struct cli_options *options)
{
    int count = 0;
    for (int kind = 0; kind < FILTER_KINDS; kind++)
        count += options->filters[kind].count;
    return count > 0;
}

static bool filter(json_t *trials, const char *start, const char *value, struct error *error)
{
    char condition[512];
    snprintf(condition, sizeof condition, "%s%s", start, value);
    return trials_filter(trials, condition, error);
}

static bool add_folder(json_t *trials, const char *folder, const char *tag, struct error *error)
{
    json_t *problems = json_array(), *found = catalogue_read(folder, problems, error);
    for (size_t i = 0; i < json_array_size(problems); i++)
        fprintf(stderr, "%s\n", json_item_text(problems, i));
    json_decref(problems);
    bool sound = found && (!tag || filter(found, "tag=", tag, error));
    if (sound && tag && json_array_size(found) == 0)
        sound = FAIL(error, STATUS_BAD_INPUT, "no trial in %s has the tag \"%s\"", folder, tag);
    json_array_extend(trials, found);
    json_decref(found);
    return sound;
}

static bool add_named(json_t *trials, const char *folder, const char *name, struct error *error)
{
    struct stat status;
    if (strncmp(name, "tag:", 4) == 0)
        return add_folder(trials, folder, name + 4, error);
    if (stat(name, &status) == 0 && S_ISDIR(status.st_mode))
        return add_folder(trials, name, NULL, error);
    char *path = trial_find(folder, name, error);
    json_t *summary = path ? trial_summary(path, error) : NULL;
    free(path);
    return json_array_append_new(trials, summary) == 0;
}

json_t *cli_trials(const struct cli_options *options, struct error *error)
{
    static const char *const starts[FILTER_KINDS] = {
        "tag=", "profile=", "strategy=", "plant=", "verdict=", ""};
    json_t *trials = json_array();
    bool sound = options->argument_count > 0 || add_folder(trials, options->trials, NULL, error);
    for (int i = 0; sound && i < options->argument_count; i++)
        sound = add_named(trials, options->trials, options->arguments[i], error);
    for (int kind = 0; kind < FILTER_KINDS; kind++)
        for (int i = 0; sound && i < options->filters[kind].count; i++)
            sound = filter(trials, starts[kind], options->filters[kind].values[i], error);
    if (sound)
        return trials;
    json_decref(trials);
    return NULL;
}
