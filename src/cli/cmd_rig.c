/* spillrig rig: writes a rig for planning from a URDF file alone, and says what it guessed. */
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "cli/cli.h"
#include "settings/urdf.h"
#include "study/proposal.h"

#define GUESSED_SPEED 1.0 /* rad/s */
#define TRIAL_MOVE 0.15   /* of the arm's length, each way from `ready` */

static struct {
    const char *tool, *output;
} given = {.tool = ""};

static void print_list(FILE *out, const char *key, const double *values, int count, double unit,
                       const char *symbol)
{
    fprintf(out, "%s: [", key);
    for (int i = 0; i < count; i++)
        fprintf(out, "%s%.9g%s", i ? ", " : "", round(values[i] / unit * 1e4) / 1e4 + 0.0, symbol);
    fputs("]\n", out);
}

static void print_quoted(FILE *out, const char *key, const char *text)
{
    fprintf(out, "%s: '", key);
    for (; *text; text++)
        fprintf(out, "%c%s", *text, *text == '\'' ? "'" : "");
    fputs("'\n", out);
}

/* Each guess is a comment, which the command also prints. */
static char *rig_text(const struct chain *chain, const struct grasp *grasp, const double *ready)
{
    const int count = chain->joint_count;
    double speed[MAX_JOINTS];
    bool stated = true, shaped = true;
    for (int j = 0; j < count; j++) {
        speed[j] =
            chain->joints[j].speed > 0 ? clamp(chain->joints[j].speed, 0.01, 20) : GUESSED_SPEED;
        stated &= chain->joints[j].speed > 0;
        shaped &= j == 0 || (chain->joints[j].capsule_count && !chain->joints[j].guess_shape);
    }
    char *text = NULL;
    FILE *out = allocated(open_memstream(&text, &(size_t){0}));
    fputs("# Guessed: joints that follow their goals exactly, for planning and simulation.\n"
          "base: ideal\nurdf:\n",
          out);
    print_quoted(out, "  file", chain->urdf);
    if (!*given.tool)
        fprintf(out, "# Guessed: the link %s holds the cup. --tool names another.\n",
                chain->found.tool);
    print_quoted(out, "  tool", chain->found.tool);
    if (!shaped)
        fputs("# Guessed: the links' thickness, as meshes are not read. See joints.N.capsules.\n",
              out);
    fprintf(out,
            "# Guessed: the cup is held from the side, its axis %.0f mm from the tool's origin.\n"
            "grasp:\n",
            1000 * vec3_length(grasp->offset));
    print_list(out, "  offset", &grasp->offset.x, 3, 1, "");
    print_list(out, "  rotation", &grasp->rotation.x, 3, DEGREE, " deg");
    fputs("# Guessed: a ready pose with the cup upright, which also serves for parking.\n", out);
    print_list(out, "ready", ready, count, DEGREE, " deg");
    print_list(out, "park", ready, count, DEGREE, " deg");
    fprintf(out,
            "# Guessed: gentle limits of %sacceleration and jerk, which the file does not give.\n"
            "joint_limits:\n  accel: 5 rad/s^2\n  jerk: 100 rad/s^3\n",
            stated ? "" : "speed, ");
    print_list(out, "  speed", speed, count, 1, " rad/s");
    fputs("# Guessed: the arm stands on a table, at the file's z = 0.\nworkspace: {table: 0}\n",
          out);
    fclose(out);
    return allocated(text);
}

static bool tell(const char *path, char *text, struct error *error)
{
    struct settings settings;
    if (!settings_load(&settings, &(struct settings_sources){.rig = path}, error))
        return false;
    const struct robot *robot = &settings.rig.robot;
    printf("Wrote %s, for %d joints from %s to %s. Check what it guessed:\n", path,
           robot->joint_count, robot->links[0].name, robot->links[robot->joint_count - 1].name);
    for (const char *line; (line = strsep(&text, "\n"));)
        if (*line == '#')
            printf("  - %s\n", line + strlen("# Guessed: "));
    const struct vec3 at = robot_cup_pose(robot, settings.rig.ready).position;
    const struct vec3 side =
        vec3_scale(vec3_unit(vec3_cross(VEC3_UP, at)), TRIAL_MOVE * robot_length(robot));
    printf("Try it:\n  spillrig plan across --rig %s --set start=%.2f,%.2f,%.2f "
           "--set steps.1.to=%.2f,%.2f,%.2f\n",
           path, at.x - side.x, at.y - side.y, at.z, at.x + side.x, at.y + side.y, at.z);
    settings_free(&settings);
    return true;
}

static bool run(struct cli_options *options, struct error *error)
{
    const char *file = options->arguments[0];
    struct chain chain = {0};
    struct grasp grasp = {0};
    double ready[MAX_JOINTS];
    if (!urdf_load(&chain, file, given.tool, error))
        return false;
    if (!propose_grasp_and_ready(&chain, &grasp, ready))
        return FAIL(
            error, STATUS_BAD_INPUT,
            "%s: found no pose in which %s holds a cup upright above z = 0. Name another link "
            "with --tool, or give grasp and ready in a rig file.",
            file, chain.found.tool);
    char stem[NAME_SIZE], *whole = file_absolute(file);
    file_stem(file, stem, sizeof stem);
    snprintf(chain.urdf, sizeof chain.urdf, "%s", given.output || *file == '/' ? whole : file);
    char *name = file_format("%s.yaml", stem), *text = rig_text(&chain, &grasp, ready);
    char *path = file_save(given.output ? given.output : name, NULL, text, error);
    const bool done = path && tell(path, text, error);
    free(whole);
    free(name);
    free(text);
    free(path);
    return done;
}

const struct cli_command rig_command = {
    "rig",
    "Write a rig for any arm, from its URDF file",
    .arguments = "URDF",
    .help = "Writes a rig file that plans for the arm in URDF. It proposes the tool, a grasp and a "
            "ready pose with the cup upright, and says what it guessed. It replaces no file.",
    .options = CLI_OPTIONS({"tool", "LINK", "The link that holds the cup", .text = &given.tool},
                           {"output", "FILE", "Where to write; by default the URDF's name, here",
                            .text = &given.output, .letter = 'o'}),
    .run = run,
};
