#include "report/plan_export.h"

#include <string.h>
#include <unistd.h>

#include "math/rotation.h"

#define ROS_TITLE "# trajectory_msgs/JointTrajectory, from spillrig plan\n"
#define NANOSECONDS 1000000000LL
#define MOST_STRAY 2e-5 /* of a controller's quintic from the plan, rad; too little for a wave */
#define LEAST_GAP 1e-4  /* between points, s; in less, rounding would show as jerk */

/* Steps through the plan at the export's rate. */
struct sampler {
    const struct plan *plan;
    const struct robot *robot;
    double rate; /* Hz */
    struct plan_cursor cursor;
    long row;
    double time; /* from the first motion, to a whole nanosecond, s */
};

static struct sampler sample_at(struct sampler at, double time)
{
    at.time = round(time * NANOSECONDS) / NANOSECONDS;
    plan_cursor_advance(&at.cursor, at.plan,
                        plan_summary(at.plan).first_motion + at.time - at.cursor.time);
    return at;
}

static bool next_sample(struct sampler *at)
{
    const struct plan_summary summary = plan_summary(at->plan);
    const double span = summary.last_motion - summary.first_motion;
    if ((double)at->row > ceil(span * at->rate - 1e-6))
        return false;
    if (at->row == 0)
        plan_cursor_begin(&at->cursor, at->plan);
    *at = sample_at(*at, (double)at->row / at->rate);
    at->row++;
    return true;
}

static void write_time(FILE *out, const struct sampler *at)
{
    fprintf(out, "\n%.*f", fmod(1000, at->rate) == 0 ? 3 : 9, at->time);
}

void plan_write_angles(FILE *out, const struct plan *plan, const struct robot *robot, double rate)
{
    fputc('t', out);
    for (int j = 0; j < robot->joint_count; j++)
        fprintf(out, ",q%d", j + 1);
    for (struct sampler at = {plan, robot, .rate = rate}; !ferror(out) && next_sample(&at);) {
        write_time(out, &at);
        for (int j = 0; j < robot->joint_count; j++)
            fprintf(out, ",%.17g", at.cursor.joints.angle[j]);
    }
    fputc('\n', out);
}

void plan_write_poses(FILE *out, const struct plan *plan, const struct robot *robot, double rate)
{
    fputs("t,x,y,z,qw,qx,qy,qz", out);
    struct quaternion last = {.w = 1};
    for (struct sampler at = {plan, robot, .rate = rate}; !ferror(out) && next_sample(&at);) {
        const struct pose cup = robot_cup_pose(robot, at.cursor.joints.angle);
        const struct quaternion q = rotation_to_quaternion(cup.rotation);
        /* q and -q are one rotation. Keeping to one sign lets a reader interpolate. */
        const double sign = copysign(1, q.w * last.w + q.x * last.x + q.y * last.y + q.z * last.z);
        last = (struct quaternion){sign * q.w, sign * q.x, sign * q.y, sign * q.z};
        write_time(out, &at);
        fprintf(out, ",%.12f,%.12f,%.12f,%.12f,%.12f,%.12f,%.12f", cup.position.x, cup.position.y,
                cup.position.z, last.w, last.x, last.y, last.z);
    }
    fputc('\n', out);
}

/* With no exponents, which the YAML of ROS's tools may take for text. */
static void write_list(FILE *out, const char *label, const double *values, int count)
{
    for (int j = 0; j < count; j++)
        fprintf(out, "%s%.16f", j ? ", " : label, values[j]);
    fputs("]\n", out);
}

static void write_point(FILE *out, const struct sampler *at)
{
    const long long time = llround(at->time * NANOSECONDS);
    write_list(out, "- positions: [", at->cursor.joints.angle, at->robot->joint_count);
    write_list(out, "  velocities: [", at->cursor.joints.speed, at->robot->joint_count);
    write_list(out, "  accelerations: [", at->cursor.joints.accel, at->robot->joint_count);
    fprintf(out, "  time_from_start: {sec: %lld, nanosec: %lld}\n", time / NANOSECONDS,
            time % NANOSECONDS);
}

/* Whether the quintics that ros2_control would put between two points are as good as the plan. */
static bool interpolates(const struct sampler *from, const struct sampler *to)
{
    const struct robot *robot = from->robot;
    const double length = to->time - from->time;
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
        plan = sample_at(plan, from->time + length * i / probes);
        span_at(&span, plan.time - from->time, &joints);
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
    const struct sampler middle = sample_at(*from, (from->time + to->time) / 2);
    const double shift = middle.cursor.begin - plan_summary(from->plan).first_motion;
    const double knots[] = {shift + (middle.cursor.knot ? middle.cursor.span.from : 0),
                            shift + (middle.cursor.knot ? middle.cursor.span.to : 0)};
    for (size_t i = 0; i < COUNT_OF(knots); i++)
        if (knots[i] > from->time + LEAST_GAP && knots[i] < to->time - LEAST_GAP &&
            !interpolates(from, to)) {
            const struct sampler knot = sample_at(*from, knots[i]);
            write_up_to(out, from, &knot);
            write_up_to(out, &knot, to);
            return;
        }
    write_point(out, to);
}

void plan_write_ros(FILE *out, const struct plan *plan, const struct robot *robot, double rate)
{
    fputs(ROS_TITLE, out);
    for (int j = 0; j < robot->joint_count; j++) {
        fputs(j ? "', '" : "joint_names: ['", out);
        for (const char *c = robot->links[j].name; *c; c++)
            fprintf(out, "%c%s", *c, *c == '\'' ? "'" : "");
    }
    fputs("']\npoints:\n", out);
    struct sampler at = {plan, robot, .rate = rate};
    next_sample(&at);
    write_point(out, &at);
    for (struct sampler last = at; !ferror(out) && next_sample(&at); last = at)
        write_up_to(out, &last, &at);
}

void plan_remove_ros(const char *path)
{
    char title[sizeof ROS_TITLE] = "";
    FILE *file = strcasestr(path, ".y") ? fopen(path, "r") : NULL;
    if (!file)
        return;
    if (fgets(title, sizeof title, file) && strcmp(title, ROS_TITLE) == 0)
        unlink(path);
    fclose(file);
}
