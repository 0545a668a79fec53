/* spillrig teach: names the place where the cup is. */
#include "cli/command.h"
#include "settings/teach.h"

static const char *out = PLACES_FILE;

static void run(void)
{
    char name[NAME_SIZE];
    const size_t length = snprintf(name, sizeof name, "%s", cli.arguments[0]);
    REQUIRE(length > 0 && length < sizeof name, "Give a name of 1 to %d characters.",
            NAME_SIZE - 1);
    json_auto_t *status = ask_daemon("status");
    struct vec3 at;
    check(client_place(status, &at, &cli.error) && teach_place(out, name, at, &cli.error));
    add_result(json_pack("{s:s, s:[fff], s:o}", "name", name, "at", at.x, at.y, at.z, "file",
                         json_path(out)));
    say("%s is [%.4f, %.4f, %.4f]. Use it by \"--with %s\".\n", name, at.x, at.y, at.z, out);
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
