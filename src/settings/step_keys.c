#include "settings/step_keys.h"

#include <stdlib.h>

#include "base/text.h"
#include "plan/plan.h"
#include "settings/csv.h"

#define STEP(member) AT(struct step, member)
#define SHORTEST_STEP 0.01  /* s */
#define LEAST_INTERVAL 1e-6 /* between the points of a trajectory, s */
#define SPAN_OF_TIME UNIT_TIME, SHORTEST_STEP, PLAN_LONGEST
#define ANY_FREQUENCY UNIT_FREQUENCY, 0.01, 50

enum { WAYPOINTS_MAX = 1000, TABLE_ROWS_MAX = 50000, REPEATS_DEEP = 2 };

// clang-format off
#define DURATION_ROW                                                                               \
    {"duration", STEP(duration), SPAN_OF_TIME,                                                     \
     .help = "Time to take; by default the shortest that the limits allow"}
// clang-format on

static const struct key move_keys[] = {
    {"to", VECTOR(struct step, to), ANY_PLACE, .required = true,
     .help = "Where the centre of the still surface goes"},
    {"yaw", STEP(yaw), ONE_TURN, "free", .word = "free", .word_value = NAN,
     .help = "The cup's turn about its axis at the end, from the base's x; needs six joints"},
    DURATION_ROW,
    {0},
};

static const struct key go_keys[] = {
    {"to", VECTOR(struct step, to), ANY_PLACE, .required = true,
     .help = "Where the centre of the still surface goes"},
    DURATION_ROW,
    {0},
};

static const struct key at_keys[] = {
    {"at", VECTOR(struct step, to), ANY_PLACE, .required = true,
     .help = "The centre of the still surface as the cup stands there"},
    {0},
};

static const struct key no_keys[] = {{0}};

struct point {
    struct vec3 at;
};

static const struct key point_keys[] = {
    {"at", VECTOR(struct point, at), ANY_PLACE, .required = true,
     .help = "A place for the centre of the still surface; [x, y, z] alone will do"},
    {0},
};

static const struct key via_keys[] = {
    {"points", LIST(struct step, points, point_count, WAYPOINTS_MAX), .keys = point_keys,
     .required = true, .help = "The places to pass through; the last is the end"},
    DURATION_ROW,
    {0},
};

static const char *const planes[] = {[PLANE_XY] = "xy", [PLANE_XZ] = "xz", [PLANE_YZ] = "yz", NULL};

// clang-format off
#define LOOP_ROWS                                                                                  \
    {"plane", STEP(plane), .preset = "xy", .choices = planes,                                      \
     .help = "The plane that it lies in"},                                                         \
    {"turns", STEP(turns), UNIT_NONE, -1000, 1000, "1",                                            \
     .help = "How many times round; negative for the other way"},                                  \
    DURATION_ROW
// clang-format on

static const struct key circle_keys[] = {
    {"centre", VECTOR(struct step, centre), ANY_PLACE, .required = true,
     .help = "Its centre; with no `radius`, the circle passes through the cup's present place"},
    {"center", VECTOR(struct step, centre), ANY_PLACE, .input_only = true,
     .help = "The same as `centre`"},
    {"radius", STEP(radius), UNIT_LENGTH, 0.0002, 5,
     .help = "If given, the cup first moves to the nearest place on the circle"},
    LOOP_ROWS,
    {0},
};

static const struct key eight_keys[] = {
    {"size", VECTOR(struct step, size), UNIT_LENGTH, 0.001, 5, .required = true,
     .help = "Its whole extent along each axis of the plane"},
    LOOP_ROWS,
    {0},
};

/* A column of times gives the step's duration, which the key beside it may then replace. */
static bool load_table(void *record, struct error *error)
{
    static const struct csv_column columns[] = {{.name = "x|x_m"},
                                                {.name = "y|y_m"},
                                                {.name = "z|z_m"},
                                                {"t|time|t_s|time_s", .optional = true}};
    struct step *step = record;
    const struct csv_request request = {step->text.file, columns, COUNT_OF(columns),
                                        TABLE_ROWS_MAX};
    size_t count = 0;
    AUTO_FREE double(*rows)[COUNT_OF(columns)] = (void *)csv_load(&request, &count, error);
    if (!rows)
        return false;
    step->points = allocated(reallocarray(step->points, count, sizeof *step->points));
    step->point_count = count;
    for (size_t i = 0; i < count; i++)
        step->points[i] = (struct vec3){rows[i][0], rows[i][1], rows[i][2]};
    double span = rows[count - 1][3] - rows[0][3];
    if (isnan(span))
        return true;
    step->duration = span;
    return (span >= SHORTEST_STEP && span <= PLAN_LONGEST) ||
           FAIL(error, STATUS_BAD_INPUT,
                "%s: its times span %g s, but a step lasts from %g to %g s. Give them in seconds, "
                "or remove the column.",
                step->text.file, span, SHORTEST_STEP, PLAN_LONGEST);
}

static const struct key table_keys[] = {
    {"file", STEP(text.file), .input_only = true, .then_try = load_table, .is_path = true,
     .help = "A CSV file with the columns x, y and z, in m; a column t sets the duration"},
    {"points", LIST(struct step, points, point_count, TABLE_ROWS_MAX), .keys = point_keys,
     .help = "The rows themselves, as a trial's log keeps them"},
    DURATION_ROW,
    {0},
};

static const struct key waypoint_keys[] = {
    {"t", AT(struct waypoint, time), UNIT_TIME, .help = "When it is passed"},
    {"positions", ARRAY(struct waypoint, joints.angle, angle_count), UNIT_ANGLE,
     .help = "Each joint's angle"},
    {"velocities", ARRAY(struct waypoint, joints.speed, speed_count),
     .help = "Each joint's speed in rad/s, if known"},
    {"accelerations", ARRAY(struct waypoint, joints.accel, accel_count),
     .help = "Each joint's acceleration in rad/s^2, if known"},
    {0},
};

static const struct key trajectory_keys[] = {
    {"file", STEP(text.file), .input_only = true, .implied = true, .is_path = true,
     .help = "A JointTrajectory as YAML or JSON, or CSV with the columns t and q1 to qN"},
    {"points", LIST(struct step, waypoints, waypoint_count, WAYPOINT_ROWS_MAX),
     .keys = waypoint_keys, .help = "The points themselves, as a trial's log keeps them"},
    {"retime", STEP(retime),
     .help = "Whether to keep only its path, and go as fast as the limits allow"},
    {0},
};

static void make_absolute(void *step)
{
    ((struct step *)step)->relative = false;
}

static void make_relative(void *step)
{
    ((struct step *)step)->relative = true;
}

static const struct key joints_keys[] = {
    {"to", JOINT_VECTOR(struct step, angles), ANY_ANGLE, .required = true, .then = make_absolute,
     .help = "The angles to go to"},
    {"by", JOINT_VECTOR(struct step, angles), ANY_ANGLE, .input_only = true, .then = make_relative,
     .help = "Instead of `to`, how far to turn each joint"},
    {"relative", STEP(relative), .help = "Whether `to` counts from the present angles"},
    DURATION_ROW,
    {0},
};

static const char *const axes[] = {"1", "2", "3", "4", "5", "6", "7", "8", "x", "y", "z", NULL};

/* The unit of an amplitude depends on the axis, so it is read as text and stored in SI. */
// clang-format off
#define EXCITATION_ROWS                                                                            \
    {"joint", STEP(text.joint), .input_only = true,                                                \
     .help = "The joint to drive, by its name or its number from 1"},                              \
    {"axis", STEP(channel), .preset = "1", .choices = axes,                                        \
     .help = "Instead of `joint`, the axis along which to drive the cup"},                         \
    {"amplitude", STEP(text.amplitude), .input_only = true,                                        \
     .help = "How far it goes from the present pose: an angle for a joint, else a length"},        \
    {"amplitude_si", STEP(amplitude), UNIT_NONE, -M_PI, M_PI,                                      \
     .help = "The same in rad or m, as a trial's log keeps it"}

#define LENGTH_ROW                                                                                 \
    {"duration", STEP(duration), SPAN_OF_TIME, .required = true,                                   \
     .help = "How long it lasts, with its fades in and out"}
// clang-format on

static const struct key out_and_back_keys[] = {
    EXCITATION_ROWS,
    {"hold", STEP(hold), UNIT_TIME, 0, PLAN_LONGEST, "1 s",
     .help = "How long it stays before it comes back"},
    {"duration", STEP(duration), SPAN_OF_TIME,
     .help = "Time to take each way; by default the shortest that the limits allow"},
    {0},
};

static const struct key sine_keys[] = {
    EXCITATION_ROWS,
    {"frequency", STEP(frequency), ANY_FREQUENCY, .required = true, .help = "Its frequency"},
    LENGTH_ROW,
    {0},
};

static const struct key chirp_keys[] = {
    EXCITATION_ROWS,
    {"end_amplitude", STEP(text.end_amplitude), .input_only = true,
     .help = "The amplitude at its end, if that is to differ"},
    {"end_amplitude_si", STEP(end_amplitude), UNIT_NONE, -M_PI, M_PI,
     .help = "The same in rad or m, as a trial's log keeps it"},
    {"from", STEP(frequency), ANY_FREQUENCY, .required = true,
     .help = "The frequency at its start"},
    {"to", STEP(end_frequency), ANY_FREQUENCY, .required = true,
     .help = "The frequency at its end; each octave takes the same time"},
    LENGTH_ROW,
    {0},
};

static const struct key repeat_keys[] = {
    {"times", STEP(times), UNIT_NONE, 1, PLAN_MOST_STEPS, .required = true,
     .help = "How many runs in all"},
    {"steps", LIST(struct step, body, body_count, STEPS_MAX), .keys = step_keys, .required = true,
     .tagged = true, .help = "The steps to repeat; repeats may be two deep"},
    {0},
};

const struct key step_keys[] = {
    [STEP_MOVE] = {"move", .keys = move_keys, .help = "Go in a line, rest to rest"},
    [STEP_DWELL] = {"dwell", STEP(duration), UNIT_TIME, 0, PLAN_LONGEST, .help = "Hold still"},
    [STEP_GO] = {"go", .keys = go_keys, .help = "Go by any clear way, rest to rest"},
    [STEP_PICK] = {"pick", .keys = at_keys,
                   .help = "Go to a standing cup with open jaws, grip it and lift it"},
    [STEP_PLACE] = {"place", .keys = at_keys,
                    .help = "Lower the cup until the table has it, let go and withdraw"},
    [STEP_GRIP] = {"grip", .keys = no_keys, .help = "Close the jaws on a cup"},
    [STEP_RELEASE] = {"release", .keys = no_keys, .help = "Open the jaws"},
    [STEP_VIA] = {"via", .keys = via_keys, .help = "Go through points without stopping"},
    [STEP_CIRCLE] = {"circle", .keys = circle_keys, .help = "Go round a centre"},
    [STEP_EIGHT] = {"eight", .keys = eight_keys,
                    .help = "Go round a figure of eight that crosses where the cup is"},
    [STEP_TABLE] = {"table", .keys = table_keys, .help = "Follow a path from a file"},
    [STEP_JOINTS] = {"joints", .keys = joints_keys,
                     .help = "Go straight in joint space, which may tilt the cup"},
    [STEP_TRAJECTORY] = {"trajectory", .keys = trajectory_keys,
                         .help = "Play, or retime, the joint motion of another planner"},
    [STEP_STEP] = {"step", .keys = out_and_back_keys,
                   .help = "Drive a joint or the cup out, hold, and come back"},
    [STEP_SINE] = {"sine", .keys = sine_keys, .help = "Shake a joint or the cup at one frequency"},
    [STEP_CHIRP] = {"chirp", .keys = chirp_keys,
                    .help = "Shake a joint or the cup through a range of frequencies"},
    [STEP_FOLLOW] = {"follow", .keys = follow_keys,
                     .help = "Chase the targets in a file, knowing each only from its time"},
    [STEP_REPEAT] = {"repeat", .keys = repeat_keys, .help = "Run steps several times"},
    {0},
};

static bool find_channel(struct step *step, const struct chain *chain, struct key_origins *origins)
{
    const char *typed = step->text.joint;
    if (!*typed && step->channel >= chain->joint_count && step->channel < CHANNEL_X)
        return KEY_FAIL(origins, step->channel, "is past the arm's %d joints.", chain->joint_count);
    if (!*typed)
        return KEY_GIVEN(origins, step->channel) ||
               KEY_FAIL(origins, *step, "needs a \"joint\", such as 2, or an \"axis\", such as y.");
    if (KEY_GIVEN(origins, step->channel) && step->channel >= CHANNEL_X)
        return KEY_FAIL(origins, *step, "has both a joint and an axis. Remove one.");
    struct suggestion suggestion = {.typed = typed};
    step->channel = chain_find_joint(chain, &suggestion);
    return step->channel >= 0 ||
           KEY_FAIL(origins, step->text.joint,
                    "is \"%s\", which is no joint's name or number from 1 to %d. %s", typed,
                    chain->joint_count, suggestion_text(&suggestion));
}

static bool read_amplitude(const char (*text)[AMPLITUDE_SIZE], int channel, double *amplitude,
                           struct key_origins *origins)
{
    const enum unit unit = channel < CHANNEL_X ? UNIT_ANGLE : UNIT_LENGTH;
    const double most = channel < CHANNEL_X ? M_PI : 1;
    struct error error;
    if (!**text)
        return true;
    if (!unit_parse(*text, unit, amplitude, &error))
        return KEY_FAIL(origins, *text, "%s", error.text);
    return (fabs(*amplitude) >= 1e-7 && fabs(*amplitude) <= most) ||
           KEY_FAIL(origins, *text, "is %s, but must be more than nothing and at most %s.",
                    unit_rounded(*amplitude, unit).text, unit_rounded(most, unit).text);
}

static bool finish_excitation(struct step *step, const struct chain *chain,
                              struct key_origins *origins)
{
    const struct step_text *text = &step->text;
    return find_channel(step, chain, origins) &&
           read_amplitude(&text->amplitude, step->channel, &step->amplitude, origins) &&
           read_amplitude(&text->end_amplitude, step->channel, &step->end_amplitude, origins) &&
           (step->amplitude != 0 ||
            KEY_FAIL(origins, *step, "needs an \"amplitude\", such as 2 deg or 5 mm."));
}

static bool finish_trajectory(struct step *step, const struct chain *chain,
                              struct key_origins *origins)
{
    struct error error;
    if (step->text.file[0] && !trajectory_file_load(step, chain, &error))
        return KEY_FAIL(origins, step->text.file, "cannot be used: %s", error.text);
    if (step->waypoint_count < 2)
        return KEY_FAIL(origins, *step, "needs a \"file\" with at least two points.");
    const int joints = chain->joint_count;
    const struct waypoint *points = step->waypoints;
    const double span = points[step->waypoint_count - 1].time - points->time;
    for (const struct waypoint *point = points; point < points + step->waypoint_count; point++) {
        const size_t number = (size_t)(point - points) + 1;
        if (point->angle_count != joints || point->speed_count % joints ||
            point->accel_count % joints)
            return KEY_FAIL(origins, *step, "needs a number for each of %d joints at point %zu.",
                            joints, number);
        if (!(joints_apart(point->joints.angle, (double[MAX_JOINTS]){0}) <= 4 * M_PI))
            return KEY_FAIL(origins, *step,
                            "has an angle past two turns at point %zu. Give radians.", number);
        if (number > 1 && (span != 0 || !step->retime) &&
            !(point->time >= point[-1].time + LEAST_INTERVAL))
            return KEY_FAIL(
                origins, *step,
                "is at %g s at point %zu, after %g s. Times must rise; or leave them all "
                "zero and add `retime: true`.",
                point->time, number, point[-1].time);
    }
    step->duration = step->retime ? 0 : span;
    return true;
}

static bool finish_step(struct step *step, int depth, const struct chain *chain,
                        struct key_origins *origins)
{
    step->line = KEY_PLACE(origins, *step).line;
    step->turns_cup = step->kind == STEP_MOVE && !isnan(step->yaw);
    if (step->kind == STEP_STEP || step->kind == STEP_SINE || step->kind == STEP_CHIRP)
        return finish_excitation(step, chain, origins);
    if (step->kind == STEP_TRAJECTORY)
        return finish_trajectory(step, chain, origins);
    if (step->kind == STEP_FOLLOW)
        return follow_finish(step, origins);
    if (step->kind == STEP_TABLE && step->point_count == 0)
        return KEY_FAIL(origins, *step, "needs a \"file\", with the columns x, y and z.");
    if (step->kind == STEP_REPEAT && depth == REPEATS_DEEP)
        return KEY_FAIL(origins, *step, "is a repeat within two others. Write one of them out.");
    return steps_finish(step->body, step->body_count, depth + 1, chain, origins);
}

bool steps_finish(struct step *steps, size_t count, int depth, const struct chain *chain,
                  struct key_origins *origins)
{
    for (size_t i = 0; i < count; i++)
        if (!finish_step(&steps[i], depth, chain, origins))
            return false;
    return true;
}
