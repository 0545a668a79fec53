/* spillrig rig: writes a rig for planning from a URDF file alone, and says what it guessed. */
#include "cli/command.h"
#include "settings/urdf.h"
#include "study/proposal.h"

#define GUESSED_SPEED 1.0 /* rad/s */
#define TRIAL_MOVE 0.15   /* of the arm's length, each way from `ready` */

static const char *tool = "", *output;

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
    if (!*tool)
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

static void tell(char *text)
{
    const struct rig *rig = &own_settings()->rig;
    const struct robot *robot = &rig->robot;
    say("Wrote %s, for %d joints from %s to %s. Check what it guessed:\n", cli.sources.rig,
        robot->joint_count, robot->links[0].name, robot->links[robot->joint_count - 1].name);
    for (const char *line; (line = strsep(&text, "\n"));)
        if (*line == '#')
            say("  - %s\n", line + strlen("# Guessed: "));
    const struct vec3 at = robot_cup_pose(robot, rig->ready).position;
    const struct vec3 side =
        vec3_scale(vec3_unit(vec3_cross(VEC3_UP, at)), TRIAL_MOVE * robot_length(robot));
    say("Try it:\n  spillrig plan across --rig %s --set start=%.2f,%.2f,%.2f "
        "--set steps.1.to=%.2f,%.2f,%.2f\n",
        cli.sources.rig, at.x - side.x, at.y - side.y, at.z, at.x + side.x, at.y + side.y, at.z);
}

static void run(void)
{
    const char *file = cli.arguments[0];
    struct chain chain = {0};
    struct grasp grasp = {0};
    double ready[MAX_JOINTS];
    check(urdf_load(&chain, file, tool, &cli.error));
    REQUIRE(propose_grasp_and_ready(&chain, &grasp, ready),
            "%s: found no pose in which %s holds a cup upright above z = 0. Name another link "
            "with --tool, or give grasp and ready in a rig file.",
            file, chain.found.tool);
    char stem[NAME_SIZE];
    file_stem(file, stem, sizeof stem);
    AUTO_FREE char *whole = file_absolute(file), *name = file_format("%s.yaml", stem);
    snprintf(chain.urdf, sizeof chain.urdf, "%s", output || *file == '/' ? whole : file);
    AUTO_FREE char *text = rig_text(&chain, &grasp, ready);
    cli.sources.rig = file_save(output ? output : name, NULL, text, &cli.error);
    check(cli.sources.rig);
    tell(text);
}

const struct cli_command rig_command = {
    "rig",
    "Write a rig for any arm, from its URDF file",
    .arguments = "URDF",
    .help = "Writes a rig file that plans for the arm in URDF. It proposes the tool, a grasp and a "
            "ready pose with the cup upright, and says what it guessed. It replaces no file.",
    .options = CLI_OPTIONS({"tool", "LINK", "The link that holds the cup", .text = &tool},
                           {"output", "FILE", "Where to write; by default the URDF's name, here",
                            .text = &output, .letter = 'o'}),
    .run = run,
};
