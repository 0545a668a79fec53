#include "motion/trajectory.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static void reserve(struct trajectory *trajectory, size_t count)
{
    if (count <= trajectory->capacity)
        return;
    trajectory->capacity = count + count / 2;
    trajectory->knots =
        allocated(reallocarray(trajectory->knots, trajectory->capacity, sizeof *trajectory->knots));
}

void trajectory_add(struct trajectory *trajectory, double time, const struct joint_state *joints)
{
    struct knot knot = {time, *joints}; /* `joints` may be a knot that is about to move */
    reserve(trajectory, trajectory->count + 1);
    trajectory->knots[trajectory->count++] = knot;
}

void trajectory_append(struct trajectory *trajectory, const struct trajectory *more)
{
    reserve(trajectory, trajectory->count + more->count);
    for (size_t k = 0; k < more->count; k++)
        trajectory->knots[trajectory->count++] = more->knots[k];
}

void trajectory_free(struct trajectory *trajectory)
{
    free(trajectory->knots);
    *trajectory = (struct trajectory){0};
}

struct joint_state trajectory_at(const struct trajectory *trajectory, double time)
{
    size_t low = 0, high = trajectory->count - 1;
    if (time <= 0 || time >= trajectory->knots[high].time)
        return trajectory->knots[time <= 0 ? low : high].joints;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(trajectory->knots[middle].time <= time ? &low : &high) = middle;
    }
    struct span span;
    struct joint_state joints;
    span_between(&span, &trajectory->knots[low], &trajectory->knots[high]);
    span_at(&span, time, &joints);
    return joints;
}

static struct slopes slopes_of(const struct joint_state *joints, int j)
{
    return (struct slopes){joints->angle[j], joints->speed[j], joints->accel[j]};
}

void span_between(struct span *span, const struct knot *from, const struct knot *to)
{
    span->from = from->time;
    span->to = to->time;
    for (int j = 0; j < MAX_JOINTS; j++)
        span->joints[j] = quintic_between(slopes_of(&from->joints, j), slopes_of(&to->joints, j),
                                          to->time - from->time);
}

void span_at(const struct span *span, double time, struct joint_state *joints)
{
    for (int j = 0; j < MAX_JOINTS; j++) {
        struct slopes joint = quintic_at(&span->joints[j], time - span->from);
        joints->angle[j] = joint.value;
        joints->speed[j] = joint.first;
        joints->accel[j] = joint.second;
    }
}

struct joint_state joints_at_rest(const double angle[MAX_JOINTS])
{
    struct joint_state joints = {0};
    memcpy(joints.angle, angle, sizeof joints.angle);
    return joints;
}

void trajectory_stretch(struct trajectory *trajectory, double duration)
{
    const double pace = trajectory_duration(trajectory) / duration;
    for (struct knot *knot = trajectory->knots; knot < trajectory->knots + trajectory->count;
         knot++) {
        knot->time /= pace;
        for (int j = 0; j < MAX_JOINTS; j++) {
            knot->joints.speed[j] *= pace;
            knot->joints.accel[j] *= square(pace);
        }
    }
    trajectory->knots[trajectory->count - 1].time = duration;
}

void trajectory_blend_from(struct trajectory *trajectory, const struct joint_state *start)
{
    for (int j = 0; j < MAX_JOINTS; j++) {
        const struct slopes from = slopes_of(start, j),
                            was = slopes_of(&trajectory->knots->joints, j);
        const struct slopes gap = {from.value - was.value, from.first - was.first,
                                   from.second - was.second};
        if (gap.value == 0 && gap.first == 0 && gap.second == 0)
            continue;
        const struct quintic offset =
            quintic_between(gap, (struct slopes){0}, trajectory_duration(trajectory));
        for (struct knot *knot = trajectory->knots; knot < trajectory_end(trajectory); knot++) {
            const struct slopes at = quintic_at(&offset, knot->time);
            knot->joints.angle[j] += at.value;
            knot->joints.speed[j] += at.first;
            knot->joints.accel[j] += at.second;
        }
    }
}

struct joint_state joints_on_spline(const struct spline *spline, double x)
{
    struct joint_state joints = {0};
    spline_at(spline, x, 0, joints.angle);
    spline_at(spline, x, 1, joints.speed);
    spline_at(spline, x, 2, joints.accel);
    return joints;
}

double joints_apart(const double a[MAX_JOINTS], const double b[MAX_JOINTS])
{
    double furthest = 0;
    for (int j = 0; j < MAX_JOINTS; j++)
        furthest = greater(furthest, fabs(a[j] - b[j]));
    return furthest;
}
