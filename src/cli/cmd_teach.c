/* spillrig teach: names the place where the cup is. */
#include <string.h>

#include "base/text.h"
#include "cli/cli.h"
#include "daemon/client.h"
#include "settings/teach.h"

static const char *out;

static bool run(struct cli_options *options, struct error *error)
{
    const char *path = out ? out : PLACES_FILE, *given = options->arguments[0];
    char name[NAME_SIZE];
    if (!*given || (size_t)snprintf(name, sizeof name, "%s", given) >= sizeof name)
        return FAIL(error, STATUS_BAD_INPUT, "Give a name of 1 to %d characters.", NAME_SIZE - 1);
    json_t *status = client_ask(options->socket, "status", error);
    struct vec3 at;
    bool stored = status && client_place(status, &at, error) && teach_place(path, name, at, error);
    json_decref(status);
    if (stored && options->json)
        cli_print_json(json_pack("{s:s, s:[fff], s:o}", "name", name, "at", at.x, at.y, at.z,
                                 "file", json_path(path)));
    else if (stored)
        printf("%s is [%.4f, %.4f, %.4f]. Use it by \"--with %s\".\n", name, at.x, at.y, at.z,
               path);
    return stored;
}

const struct cli_command teach_command = {
    "teach",
    "Name the place where the cup is",
    .arguments = "NAME",
    .help = "Stores the centre of the cup's surface under NAME, in a file of places. Jog the arm "
            "there first, or guide it by hand while it is disabled. Nothing moves.",
    .common = CLI_JSON | CLI_SOCKET,
    .options = CLI_OPTIONS(
        {"out", "FILE", "The file to add it to (default " PLACES_FILE ")", .text = &out}),
    .run = run,
};
