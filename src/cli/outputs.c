#include "cli/outputs.h"

#include <string.h>
#include <sys/stat.h>

struct search {
    struct stat output;
    bool found;
    bool streamed; /* an input is a pipe, which can be read only once */
};

static void look_at(struct search *search, const char *input)
{
    struct stat status;
    if (!input || stat(input, &status) != 0)
        return;
    search->found |=
        status.st_dev == search->output.st_dev && status.st_ino == search->output.st_ino;
    search->streamed |= !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode);
}

// NOLINTNEXTLINE(misc-no-recursion): settings limit how deep repeats nest
static void look_in_steps(struct search *search, const struct step *steps, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        look_at(search, steps[i].text.file);
        look_in_steps(search, steps[i].body, steps[i].body_count);
    }
}

/* Settings that do not load are for the command to report. */
static void look_in_profile(struct search *search, const struct settings_sources *sources)
{
    struct settings settings;
    if (!settings_load(&settings, sources, &(struct error){0}))
        return;
    look_in_steps(search, settings.profile.steps, settings.profile.step_count);
    look_at(search, settings.chain.urdf);
    look_at(search, settings.devices.arm.calibration);
    settings_free(&settings);
}

bool output_is_free(const char *path, const struct cli_options *options, struct error *error)
{
    if (path && strcmp(path, "-") == 0)
        return !options->json || FAIL(error, STATUS_BAD_INPUT,
                                      "--json takes standard output, so name a file for \"-\".");
    struct search search = {0};
    if (!path || stat(path, &search.output) != 0 || !S_ISREG(search.output.st_mode))
        return true;
    for (int i = 0; i < options->argument_count; i++)
        look_at(&search, options->arguments[i]);
    for (int i = 0; i < options->sources.with_count; i++)
        look_at(&search, options->sources.with[i]);
    look_at(&search, options->sources.rig);
    if (options->sources.profile && !search.streamed)
        look_in_profile(&search, &options->sources);
    return !search.found ||
           FAIL(error, STATUS_BAD_INPUT,
                "%s is an input of this command, and nothing overwrites one. Choose another name.",
                path);
}
