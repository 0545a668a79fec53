#include "study/slosh/poses.h"

#include <stdlib.h>

#include "math/rotation.h"
#include "settings/csv.h"

enum { MOST_ROWS = 8000000 };

#define LONGEST (2 * 3600.0) /* s */
#define FASTEST 20.0 /* m/s, over a tenth of a second or more: above this, the units are wrong */

struct reading {
    struct poses poses;
    double start; /* s */
    size_t mark;  /* the pose from which speed is measured */
};

void poses_add(struct poses *poses, double time, struct vec3 position, struct vec3 axis)
{
    if (poses->count == poses->capacity) {
        size_t room = poses->capacity = 2 * poses->capacity + 1024;
        poses->times = allocated(realloc(poses->times, room * sizeof(double)));
        poses->positions = allocated(realloc(poses->positions, room * sizeof(struct vec3)));
        poses->axes = allocated(realloc(poses->axes, room * sizeof(struct vec3)));
    }
    poses->times[poses->count] = time;
    poses->positions[poses->count] = position;
    poses->axes[poses->count++] = axis;
}

void poses_free(struct poses *poses)
{
    free(poses->times);
    free(poses->positions);
    free(poses->axes);
    *poses = (struct poses){0};
}

static bool read_axis(const double *q, struct vec3 *axis, struct error *error)
{
    int missing = !!isnan(q[0]) + !!isnan(q[1]) + !!isnan(q[2]) + !!isnan(q[3]);
    double length = sqrt(square(q[0]) + square(q[1]) + square(q[2]) + square(q[3]));
    *axis = VEC3_UP;
    if (missing == 4)
        return true;
    if (missing > 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "has only some of the columns qw, qx, qy and qz. Give all four, or none for a "
                    "cup that stays upright.");
    if (!(fabs(length - 1) < 0.1))
        return FAIL(
            error, STATUS_BAD_INPUT,
            "qw, qx, qy and qz have a length of %.3g, and a rotation's is 1. Leave out rows "
            "that hold no pose.",
            length);
    *axis = rotation_from_quaternion((struct quaternion){q[0], q[1], q[2], q[3]}).z;
    return true;
}

static bool accept_time(const struct poses *poses, double time, struct error *error)
{
    if (poses->count > 0 && time < poses->times[poses->count - 1])
        return FAIL(error, STATUS_BAD_INPUT,
                    "t is %.3g s earlier than in the row before. Sort the rows by time.",
                    poses->times[poses->count - 1] - time);
    return time <= LONGEST ||
           FAIL(
               error, STATUS_BAD_INPUT,
               "t is %.6g s after the first row, above the limit of %.0f hours. Give t in seconds, "
               "or split the file.",
               time, LONGEST / 3600);
}

static bool accept_speed(struct reading *reading, struct error *error)
{
    const struct poses *poses = &reading->poses;
    size_t last = poses->count - 1;
    double time = poses->times[last] - poses->times[reading->mark];
    double way = vec3_length(vec3_sub(poses->positions[last], poses->positions[reading->mark]));
    if (time >= 0.1)
        reading->mark = last;
    return way <= FASTEST * greater(time, 0.1) || FAIL(error, STATUS_BAD_INPUT,
                                                       "the cup has moved %.3g m in %.3g s, above "
                                                       "the limit of %.0f m/s. Give x, y and z in "
                                                       "metres.",
                                                       way, time, FASTEST);
}

static bool take_row(void *context, const double *row, struct error *error)
{
    struct reading *reading = context;
    struct vec3 axis;
    if (reading->poses.count == 0)
        reading->start = row[0];
    if (!read_axis(row + 4, &axis, error) ||
        !accept_time(&reading->poses, row[0] - reading->start, error))
        return false;
    if (reading->poses.count == 0 && axis.z < 0.5)
        return FAIL(error, STATUS_BAD_INPUT,
                    "the cup starts %.0f deg from upright. Give the pose of a frame whose z points "
                    "out of the cup, in a world whose z is up, and check which column is qw.",
                    vec3_angle(axis, VEC3_UP) / DEGREE);
    poses_add(&reading->poses, row[0] - reading->start, (struct vec3){row[1], row[2], row[3]},
              axis);
    return accept_speed(reading, error);
}

bool poses_read(struct poses *poses, double *start, const char *path, struct error *error)
{
    static const struct csv_column columns[] = {{.name = "t|time|t_s|time_s"},
                                                {.name = "x|x_m"},
                                                {.name = "y|y_m"},
                                                {.name = "z|z_m"},
                                                {"qw", .optional = true},
                                                {"qx", .optional = true},
                                                {"qy", .optional = true},
                                                {"qz", .optional = true}};
    const struct csv_request request = {path, columns, COUNT_OF(columns), MOST_ROWS};
    struct reading reading = {0};
    bool read = csv_read(&request, take_row, &reading, error);
    if (!read)
        poses_free(&reading.poses);
    *poses = reading.poses;
    *start = reading.start;
    return read;
}
