#include "study/slosh/poses.h"

#include <stdlib.h>

#include "math/rotation.h"

enum { MOST_ROWS = 8000000 };

#define LONGEST (2 * 3600.0) /* s */
#define FASTEST 20.0 /* m/s, over a tenth of a second or more: above this, the units are wrong */
#define MOST_TILT (60 * DEGREE)  /* no open cup starts so, or gets there in unknown units */
#define ODD_TILT (20 * DEGREE)   /* at the start */
#define UNSEEN_TILT (1 * DEGREE) /* too little to show which way is up */

void poses_add(struct poses *poses, double time, const struct vec3 at[TRACKS])
{
    for (int track = 0; track < TRACKS; track++) {
        poses->tracks[track] = grown(poses->tracks[track], poses->count, sizeof *at);
        poses->tracks[track][poses->count] = at[track];
    }
    poses->times = grown(poses->times, poses->count, sizeof time);
    poses->times[poses->count++] = time;
}

struct vec3 poses_extent(const struct poses *poses)
{
    const struct vec3 *at = poses->tracks[TRACK_POSITION];
    struct vec3 low = *at, high = *at;
    for (const struct vec3 *end = at + poses->count; at < end; at++) {
        low = (struct vec3){lesser(low.x, at->x), lesser(low.y, at->y), lesser(low.z, at->z)};
        high =
            (struct vec3){greater(high.x, at->x), greater(high.y, at->y), greater(high.z, at->z)};
    }
    return vec3_sub(high, low);
}

void poses_free(struct poses *poses)
{
    free(poses->times);
    for (int track = 0; track < TRACKS; track++)
        free(poses->tracks[track]);
    *poses = (struct poses){0};
}

static bool accept_speed(struct poses *poses, struct error *error)
{
    const struct vec3 *positions = poses->tracks[TRACK_POSITION];
    const size_t last = poses->count - 1;
    double time = poses->times[last] - poses->times[poses->mark];
    double way = vec3_length(vec3_sub(positions[last], positions[poses->mark]));
    if (time >= 0.1)
        poses->mark = last;
    return way <= FASTEST * greater(time, 0.1) ||
           FAIL(error, STATUS_BAD_INPUT,
                "the cup has moved %.3g m in %.3g s, above the limit of %.0f m/s. Give x, y and z "
                "in metres, or say their unit, as in --units mm.",
                way, time, FASTEST);
}

/* The axis that is nearest a direction, such as "-z". */
static const char *axis_name(struct vec3 a)
{
    if (fabs(a.z) >= greater(fabs(a.x), fabs(a.y)))
        return a.z > 0 ? "z" : "-z";
    return fabs(a.y) >= fabs(a.x) ? (a.y > 0 ? "y" : "-y") : (a.x > 0 ? "x" : "-x");
}

static bool accept_pose(struct poses *poses, double time, struct pose pose, struct error *error)
{
    if (poses->count == 0)
        poses->start = time;
    time -= poses->start;
    if (poses->count > 0 && time < poses->times[poses->count - 1])
        return FAIL(error, STATUS_BAD_INPUT,
                    "t is %.3g s earlier than in the row before. Sort the rows by time.",
                    poses->times[poses->count - 1] - time);
    if (!(time <= LONGEST))
        return FAIL(
            error, STATUS_BAD_INPUT,
            "t is %.6g s after the first row, above the limit of %.0f hours. Give t in seconds "
            "or say its unit, as in --units ms; or split the file.",
            time, LONGEST / 3600);
    poses_add(poses, time, (struct vec3[]){pose.position, pose.rotation.z, pose.rotation.x});
    return accept_speed(poses, error);
}

enum {
    TIME,
    POSITION,
    QUATERNION = 4,
    MATRIX = 8,
    ANGLES = 17,
    VECTOR = 20,
    TILTS = 23,
    COLUMNS = 25
};

static const char *const names[COLUMNS] = {
    "t",     "x",   "y",        "z",        "qw",       "qx",     "qy",    "qz",  "r11",
    "r12",   "r13", "r21",      "r22",      "r23",      "r31",    "r32",   "r33", "roll",
    "pitch", "yaw", "rotvec_x", "rotvec_y", "rotvec_z", "tilt_x", "tilt_y"};

/* The surest first. */
static const struct form {
    const char *name;
    int first, count;
} forms[] = {{"a quaternion", QUATERNION, 4},
             {"a rotation matrix", MATRIX, 9},
             {"roll, pitch and yaw", ANGLES, 3},
             {"a rotation vector", VECTOR, 3},
             {"the tilts of the axis", TILTS, 2}};

/* From the numbers of the form that begins at column `first`. False if they are no rotation. */
static bool rotation_of(int first, const double *n, struct mat3 *rotation)
{
    if (first == QUATERNION) {
        *rotation = rotation_from_quaternion((struct quaternion){n[0], n[1], n[2], n[3]});
        return fabs(sqrt(square(n[0]) + square(n[1]) + square(n[2]) + square(n[3])) - 1) < 0.1;
    }
    if (first == MATRIX) {
        *rotation = (struct mat3){{n[0], n[3], n[6]}, {n[1], n[4], n[7]}, {n[2], n[5], n[8]}};
        return vec3_length(vec3_sub(vec3_cross(rotation->x, rotation->y), rotation->z)) < 0.1 &&
               fabs(vec3_length(rotation->z) - 1) < 0.1;
    }
    if (first == TILTS) { /* as `spillrig export` has them: the arcsines of the axis's x and y */
        const double x = sin(n[0]), y = sin(n[1]), zz = 1 - x * x - y * y;
        *rotation = rotation_between(VEC3_UP, (struct vec3){x, y, sqrt(greater(zz, 0))});
        return zz > -1e-6;
    }
    const struct vec3 three = {n[0], n[1], n[2]};
    *rotation = first == ANGLES ? rotation_from_rpy(three) : rotation_from_vector(three);
    return true;
}

struct reading {
    struct poses *poses;
    const struct pose_options *options;
    struct pose_source *source;
    struct csv_found found;
    const struct form *form; /* NULL for an upright cup */
    bool begun;
    double y_upright, z_upright;  /* the least cosine of the tilt so far, if that axis is up */
    struct mat3 to_world, to_cup; /* turn the file's up, and its cup's axis, to z */
};

static int count_found(const struct csv_found *found, const struct form *form)
{
    int count = 0;
    for (int i = form->first; i < form->first + form->count; i++)
        count += *found->columns[i].label != '\0';
    return count;
}

/* Angles that are left out are zero. Nothing else that looks like orientation may go unread. */
static bool choose_form(struct reading *reading, struct error *error)
{
    const struct csv_found *found = &reading->found;
    const char *unread = found->unread_orientation;
    const struct form *partial = NULL;
    for (const struct form *form = forms; form < forms + COUNT_OF(forms) && !reading->form; form++)
        if (count_found(found, form) == form->count)
            reading->form = form;
    for (int i = COLUMNS - 1; i >= QUATERNION && !reading->form; i--)
        if (*found->columns[i].label && (i < ANGLES || i >= VECTOR))
            unread = found->columns[i].label;
        else if (*found->columns[i].label)
            partial = &forms[2];
    if (!reading->form && *unread)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "the column \"%s\" looks like orientation, but of which kind is not certain. Give all "
            "four of qw, qx, qy and qz; or roll, pitch and yaw; or rotvec_x, rotvec_y and "
            "rotvec_z. Rename columns as in --columns roll=rx,pitch=ry,yaw=rz, or drop one "
            "with --columns=\"-=%s\".",
            unread, unread);
    reading->form = reading->form ? reading->form : partial;
    if (!reading->form)
        return true;
    reading->source->orientation =
        partial ? "some of roll, pitch and yaw, with the rest as 0" : reading->form->name;
    for (int i = reading->form->first;
         i >= ANGLES && i < reading->form->first + reading->form->count; i++)
        reading->source->assumed_radians |= *found->columns[i].label && !found->columns[i].has_unit;
    return reading->form->first != TILTS || !reading->options->needs_yaw ||
           FAIL(error, STATUS_BAD_INPUT,
                "tilt_x and tilt_y do not tell how the cup turns about its axis, which a box or a "
                "tray feels. Give a quaternion, as `spillrig plan --poses` does.");
}

/* Motion capture and game engines have y up. Read as z up, their cup's yaw looks like a tilt. */
static bool accept_up(struct reading *reading, struct mat3 given, struct error *error)
{
    reading->y_upright = lesser(reading->y_upright, given.y.y);
    reading->z_upright = lesser(reading->z_upright, given.z.z);
    if (reading->options->up_is_stated ||
        given.z.z > cos(reading->poses->count ? MOST_TILT : ODD_TILT))
        return true;
    const double tilt = vec3_angle(given.z, VEC3_UP),
                 if_y = vec3_angle(given.y, (struct vec3){0, 1, 0});
    return if_y > tilt / 2 || reading->source->assumed_radians ||
           FAIL(error, STATUS_BAD_INPUT,
                "the cup leans by %.0f deg if z is up, and by %.0f deg if y is. Say which with "
                "--up=z or --up=y.",
                tilt / DEGREE, if_y / DEGREE);
}

static bool accept_tilt(const struct reading *reading, const double *numbers, struct mat3 given,
                        struct mat3 rotation, struct error *error)
{
    const double tilt = rotation.z.z < cos(MOST_TILT) ? vec3_angle(rotation.z, VEC3_UP) : 0;
    double largest = 0;
    for (int i = 0; reading->source->assumed_radians && i < reading->form->count; i++)
        largest = greater(largest, fabs(numbers[i]));
    if (largest > 2 * M_PI + 0.01 || (largest > 0 && tilt > 0 && reading->poses->count > 0))
        return FAIL(error, STATUS_BAD_INPUT,
                    "the angles state no unit, and at %.3g they do not look like radians. Say "
                    "which with --units deg or --units rad.",
                    largest);
    if (tilt == 0 || reading->poses->count > 0)
        return true;
    const char *axis = axis_name(mat3_unapply(given, reading->options->up));
    const char *up = axis_name(mat3_apply(given, reading->options->axis));
    return FAIL(
        error, STATUS_BAD_INPUT,
        "the cup starts %.0f deg from upright. If the recorded frame's %s points out of the "
        "cup, give --axis=%s. If the world's %s is up, give --up=%s --axis=%s. Also check "
        "which column is qw, and the angles' --units.",
        tilt / DEGREE, axis, axis, up, up, axis_name(reading->options->axis));
}

/* A tracker that loses the cup writes nothing, NaN, or all zeros. */
static bool is_lost(const struct reading *reading, const double *row, double *numbers)
{
    const struct form *form = reading->form;
    double sum = 0;
    for (int i = 0; form && i < form->count; i++) {
        numbers[i] = *reading->found.columns[form->first + i].label ? row[form->first + i] : 0;
        sum += fabs(numbers[i]);
    }
    return isnan(sum + row[POSITION] + row[POSITION + 1] + row[POSITION + 2]) ||
           (form && form->first < ANGLES && sum == 0);
}

static bool take_row(void *context, const double *row, struct error *error)
{
    struct reading *reading = context;
    if (!reading->begun && !choose_form(reading, error))
        return false;
    reading->begun = true;
    double numbers[ANGLES - MATRIX] = {0}; /* room for the largest form */
    if (is_lost(reading, row, numbers)) {
        reading->source->skipped++;
        return true;
    }
    const struct vec3 position = {row[POSITION], row[POSITION + 1], row[POSITION + 2]};
    struct pose pose = {MAT3_IDENTITY, mat3_apply(reading->to_world, position)};
    struct mat3 given;
    if (reading->form && !rotation_of(reading->form->first, numbers, &given))
        return FAIL(error, STATUS_BAD_INPUT,
                    "these numbers are not %s of unit length. Check the columns' names%s.",
                    reading->form->name, reading->source->assumed_radians ? " and --units" : "");
    if (reading->form) {
        pose.rotation =
            mat3_multiply(mat3_multiply(reading->to_world, given), mat3_transpose(reading->to_cup));
        if (!accept_up(reading, given, error) ||
            !accept_tilt(reading, numbers, given, pose.rotation, error))
            return false;
    }
    return accept_pose(reading->poses, row[TIME], pose, error);
}

static struct mat3 turn_to_z(struct vec3 axis)
{
    return axis.z < 0 ? rotation_from_vector((struct vec3){M_PI, 0, 0})
                      : rotation_between(axis, VEC3_UP);
}

bool poses_read(struct poses *poses, const char *path, const struct pose_options *options,
                struct pose_source *source, struct error *error)
{
    struct csv_column columns[COLUMNS];
    for (int i = 0; i < COLUMNS; i++)
        columns[i] = (struct csv_column){names[i], .optional = i >= QUATERNION, .gaps = i != TIME};
    *poses = (struct poses){0};
    *source = (struct pose_source){0};
    struct reading reading = {poses,
                              options,
                              source,
                              .y_upright = 1,
                              .z_upright = 1,
                              .to_world = turn_to_z(options->up),
                              .to_cup = turn_to_z(options->axis)};
    const struct csv_request request = {path, columns, COLUMNS, MOST_ROWS};
    bool read =
        csv_read_with(&request, &options->csv, &reading.found, take_row, &reading, error) &&
        (poses->count > 0 ||
         FAIL(error, STATUS_BAD_INPUT,
              "%s: no row holds a pose: in each, a cell of position or orientation is empty.",
              path));
    source->could_be_y_up = !options->up_is_stated &&
                            !(reading.form && reading.form->first == TILTS) &&
                            acos(reading.y_upright) < acos(reading.z_upright) + UNSEEN_TILT;
    if (!read)
        poses_free(poses);
    return read;
}

bool poses_of_rows(struct poses *poses, const double *rows, size_t count, struct error *error)
{
    *poses = (struct poses){0};
    for (size_t i = 0; i < count; i++) {
        const double *row = rows + i * MATRIX;
        struct pose pose = {.position = {row[POSITION], row[POSITION + 1], row[POSITION + 2]}};
        bool good = rotation_of(QUATERNION, row + QUATERNION, &pose.rotation) &&
                    isfinite(row[TIME] + vec3_length(pose.position));
        if ((good || FAIL(error, STATUS_BAD_INPUT,
                          "it needs finite numbers, and a quaternion of unit length.")) &&
            accept_pose(poses, row[TIME], pose, error))
            continue;
        error_prefix(error, "pose %zu: ", i + 1);
        poses_free(poses);
        return false;
    }
    return count > 0 || FAIL(error, STATUS_BAD_INPUT, "There are no poses.");
}
