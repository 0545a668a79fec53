/* How commands name trials: by path, id, "last", folder or tag, narrowed by conditions. */
#include <sys/stat.h>

#include "cli/command.h"

static json_t *trials_in(const char *folder)
{
    json_t *trials = catalogue_read(folder, stderr, &cli.error);
    check(trials);
    return trials;
}

static json_t *trials_named(const char *name)
{
    struct stat status;
    if (strncmp(name, "tag:", 4) == 0) {
        json_t *trials = trials_in(cli.trials);
        AUTO_FREE char *condition = file_format("tag=%s", name + 4);
        check(trials_filter(trials, condition, &cli.error));
        REQUIRE(json_array_size(trials) > 0, "no trial in %s has the tag \"%s\"", cli.trials,
                name + 4);
        return trials;
    }
    if (stat(name, &status) == 0 && S_ISDIR(status.st_mode))
        return trials_in(name);
    json_t *summary = trial_summary(log_of(name), &cli.error);
    check(summary);
    return json_pack("[o]", summary);
}

json_t *chosen_trials(int latest)
{
    static char *last[] = {"last~1", "last"};
    if (cli.argument_count + cli.condition_count + cli.by_count == 0) {
        cli.arguments = last + COUNT_OF(last) - latest;
        cli.argument_count = latest;
    }
    json_t *trials = cli.argument_count > 0 ? json_array() : trials_in(cli.trials);
    for (int i = 0; i < cli.argument_count; i++) {
        json_auto_t *named = trials_named(cli.arguments[i]);
        json_array_extend(trials, named);
    }
    for (int i = 0; i < cli.condition_count; i++)
        check(trials_filter(trials, cli.conditions[i], &cli.error));
    return trials;
}
