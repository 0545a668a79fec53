/* The files that a command writes, which never replace one that it reads. */
#include <sys/stat.h>

#include "cli/command.h"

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
static void look_in_profile(struct search *search)
{
    struct settings settings;
    if (!settings_load(&settings, &cli.sources, &(struct error){0}))
        return;
    look_in_steps(search, settings.profile.steps, settings.profile.step_count);
    look_at(search, settings.chain.urdf);
    look_at(search, settings.devices.arm.calibration);
    settings_free(&settings);
}

void claim_output(const char *path)
{
    struct search search = {0};
    if (strcmp(path, "-") == 0) {
        REQUIRE(!cli.json, "--json takes standard output, so name a file for \"-\".");
        cli.text = stderr;
    } else if (stat(path, &search.output) == 0 && S_ISREG(search.output.st_mode)) {
        for (int i = 0; i < cli.argument_count; i++)
            look_at(&search, cli.arguments[i]);
        for (int i = 0; i < cli.sources.with_count; i++)
            look_at(&search, cli.sources.with[i]);
        look_at(&search, cli.sources.rig);
        if (cli.sources.profile && !search.streamed)
            look_in_profile(&search);
    }
    REQUIRE(!search.found,
            "%s is an input of this command, and nothing overwrites one. Choose another name.",
            path);
}

FILE *open_output(const char *path)
{
    FILE *out = path ? output_open(path, &cli.error) : NULL;
    check(out || !path);
    return out;
}

void close_output(FILE *out, const char *path)
{
    check(!out || output_close(out, path, &cli.error));
}
