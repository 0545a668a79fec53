#include "cli/plan_export.h"

#include <string.h>
#include <unistd.h>

#include "log/output.h"
#include "math/rotation.h"

#define ROS_TITLE "# trajectory_msgs/JointTrajectory, from spillrig plan\n"
#define NANOSECONDS 1000000000LL
#define MOST_STRAY                                                                                 \
    2e-5 /* of a controller's quintic from the plan, rad; too little to raise a wave */
#define LEAST_GAP 1e-4 /* between points, s; in less, rounding would show as jerk */

/* Steps through the plan at the export's rate. */
struct sampler {
    struct plan_export export;
    struct plan_cursor cursor;
    long row;
    long long time; /* ns */
};

static struct sampler sample_at(struct sampler at, double time)
{
    at.time = llround(time * NANOSECONDS);
    plan_cursor_advance(&at.cursor, at.export.plan,
                        plan_summary(at.export.plan).first_motion + (double)at.time / NANOSECONDS -
                            at.cursor.time);
    return at;
}

static double seconds(const struct sampler *at)
{
    return (double)at->time / NANOSECONDS;
}

static bool next_sample(struct sampler *at)
{
    const struct plan_summary summary = plan_summary(at->export.plan);
    const double span = summary.last_motion - summary.first_motion;
    if ((double)at->row > ceil(span * at->export.rate - 1e-6))
        return false;
    if (at->row == 0)
        plan_cursor_begin(&at->cursor, at->export.plan);
    at->row++;
    *at = sample_at(*at, (double)(at->row - 1) / at->export.rate);
    return true;
}

static void write_time(FILE *out, const struct sampler *at)
{
    fprintf(out, "%.*f", fmod(1000, at->export.rate) == 0 ? 3 : 9, seconds(at));
}

bool plan_export_angles(struct plan_export export, const char *path, struct error *error)
{
    FILE *out = output_open(path, error);
    if (!out)
        return false;
    fputc('t', out);
    for (int j = 0; j < export.rig->robot.joint_count; j++)
        fprintf(out, ",q%d", j + 1);
    for (struct sampler at = {.export = export}; !ferror(out) && next_sample(&at);) {
        fputc('\n', out);
        write_time(out, &at);
        for (int j = 0; j < export.rig->robot.joint_count; j++)
            fprintf(out, ",%.17g", at.cursor.joints.angle[j]);
    }
    fputc('\n', out);
    return output_close(out, path, error);
}

bool plan_export_poses(struct plan_export export, const char *path, struct error *error)
{
    FILE *out = output_open(path, error);
    if (!out)
        return false;
    fputs("t,x,y,z,qw,qx,qy,qz\n", out);
    struct quaternion last = {.w = 1};
    for (struct sampler at = {.export = export}; !ferror(out) && next_sample(&at);) {
        const struct pose cup = robot_cup_pose(&export.rig->robot, at.cursor.joints.angle);
        const struct quaternion q = rotation_to_quaternion(cup.rotation);
        /* q and -q are one rotation. Keeping to one sign lets a reader interpolate. */
        const double sign = copysign(1, q.w * last.w + q.x * last.x + q.y * last.y + q.z * last.z);
        last = (struct quaternion){sign * q.w, sign * q.x, sign * q.y, sign * q.z};
        write_time(out, &at);
        fprintf(out, ",%.12f,%.12f,%.12f,%.12f,%.12f,%.12f,%.12f\n", cup.position.x, cup.position.y,
                cup.position.z, last.w, last.x, last.y, last.z);
    }
    return output_close(out, path, error);
}

/* With no exponents, which the YAML of ROS's tools may take for text. */
static void write_list(FILE *out, const char *label, const double *values, int count)
{
    for (int j = 0; j < count; j++)
        fprintf(out, "%s%.16f", j ? ", " : label, values[j]);
    fputs("]\n", out);
}

static void write_point(FILE *out, int count, long long time, const struct joint_state *joints)
{
    write_list(out, "- positions: [", joints->angle, count);
    write_list(out, "  velocities: [", joints->speed, count);
    write_list(out, "  accelerations: [", joints->accel, count);
    fprintf(out, "  time_from_start: {sec: %lld, nanosec: %lld}\n", time / NANOSECONDS,
            time % NANOSECONDS);
}

/* Whether the quintics that ros2_control would put between two points are as good as the plan. */
static bool interpolates(const struct sampler *from, const struct sampler *to)
{
    const struct robot *robot = &from->export.rig->robot;
    const double length = seconds(to) - seconds(from);
    const int probes = 16;
    struct span span;
    span_between(&span, &(struct knot){0, from->cursor.joints},
                 &(struct knot){length, to->cursor.joints});
    for (int j = 0; j < robot->joint_count; j++)
        if (quintic_peak_third(&span.joints[j], length) > robot->limits.jerk[j])
            return false;
    struct sampler plan = *from;
    for (int i = 1; i < probes; i++) {
        struct joint_state joints;
        plan = sample_at(plan, seconds(from) + length * i / probes);
        span_at(&span, seconds(&plan) - seconds(from), &joints);
        for (int j = 0; j < robot->joint_count; j++)
            if (fabs(joints.angle[j] - plan.cursor.joints.angle[j]) > MOST_STRAY ||
                fabs(joints.speed[j]) > robot->limits.speed[j] ||
                fabs(joints.accel[j]) > robot->limits.accel[j])
                return false;
    }
    return true;
}

/* The plan is itself quintics between knots, so adding those knots always ends in a match. */
static void write_up_to(FILE *out, const struct sampler *from, const struct sampler *to)
{
    const struct sampler middle = sample_at(*from, (seconds(from) + seconds(to)) / 2);
    const double shift = middle.cursor.begin - plan_summary(from->export.plan).first_motion;
    const double knots[] = {shift + (middle.cursor.knot ? middle.cursor.span.from : 0),
                            shift + (middle.cursor.knot ? middle.cursor.span.to : 0)};
    for (size_t i = 0; i < COUNT_OF(knots); i++)
        if (knots[i] > seconds(from) + LEAST_GAP && knots[i] < seconds(to) - LEAST_GAP &&
            !interpolates(from, to)) {
            const struct sampler knot = sample_at(*from, knots[i]);
            write_up_to(out, from, &knot);
            write_up_to(out, &knot, to);
            return;
        }
    write_point(out, to->export.rig->robot.joint_count, to->time, &to->cursor.joints);
}

static void write_names(FILE *out, const struct robot *robot)
{
    for (int j = 0; j < robot->joint_count; j++) {
        fputs(j ? "', '" : "joint_names: ['", out);
        for (const char *c = robot->links[j].name; *c; c++)
            fprintf(out, "%c%s", *c, *c == '\'' ? "'" : "");
    }
    fputs("']\n", out);
}

/* No output replaces a YAML file, which may be settings; but this one may replace its own kind. */
static void remove_earlier_export(const char *path)
{
    char title[sizeof ROS_TITLE] = "";
    FILE *file = strcasestr(path, ".y") ? fopen(path, "r") : NULL;
    if (!file)
        return;
    if (fgets(title, sizeof title, file) && strcmp(title, ROS_TITLE) == 0)
        unlink(path);
    fclose(file);
}

bool plan_export_ros(struct plan_export export, const char *path, struct error *error)
{
    remove_earlier_export(path);
    FILE *out = output_open(path, error);
    if (!out)
        return false;
    fputs(ROS_TITLE, out);
    write_names(out, &export.rig->robot);
    fputs("points:\n", out);
    struct sampler at = {.export = export};
    next_sample(&at);
    write_point(out, export.rig->robot.joint_count, 0, &at.cursor.joints);
    for (struct sampler last = at; !ferror(out) && next_sample(&at); last = at)
        write_up_to(out, &last, &at);
    return output_close(out, path, error);
}
