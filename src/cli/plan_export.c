#include "cli/plan_export.h"

#include <string.h>
#include <unistd.h>

#include "log/output.h"
#include "math/rotation.h"

#define ROS_TITLE "# trajectory_msgs/JointTrajectory, from spillrig plan\n"
#define NANOSECONDS 1000000000LL

/* Steps through the plan at the export's rate. */
struct sampler {
    struct plan_export export;
    struct plan_cursor cursor;
    long row;
    long long time; /* ns */
};

static bool next_sample(struct sampler *at)
{
    const struct plan_summary summary = plan_summary(at->export.plan);
    const double span = summary.last_motion - summary.first_motion;
    if ((double)at->row > ceil(span * at->export.rate - 1e-6))
        return false;
    if (at->row == 0)
        plan_cursor_begin(&at->cursor, at->export.plan);
    at->time = llround((double)at->row++ * NANOSECONDS / at->export.rate);
    plan_cursor_advance(&at->cursor, at->export.plan, at->export.rig,
                        summary.first_motion + (double)at->time / NANOSECONDS - at->cursor.time);
    return true;
}

static void write_time(FILE *out, const struct sampler *at)
{
    fprintf(out, "%.*f", fmod(1000, at->export.rate) == 0 ? 3 : 9, (double)at->time / NANOSECONDS);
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
        fprintf(out, "%s%.14f", j ? ", " : label, values[j]);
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
    for (struct sampler at = {.export = export}; !ferror(out) && next_sample(&at);)
        write_point(out, export.rig->robot.joint_count, at.time, &at.cursor.joints);
    return output_close(out, path, error);
}
