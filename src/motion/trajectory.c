#include "motion/trajectory.h"

#include <stdlib.h>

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

void trajectory_copy(struct trajectory *trajectory, const struct trajectory *from)
{
    trajectory->count = 0;
    trajectory_append(trajectory, from);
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

void trajectory_blend(struct trajectory *trajectory, const struct joint_state *start,
                      const double *end)
{
    struct knot *first = trajectory->knots, *last = &first[trajectory->count - 1];
    for (int j = 0; j < MAX_JOINTS; j++) {
        const struct slopes from = slopes_of(start, j), was = slopes_of(&first->joints, j);
        const struct slopes gap = {from.value - was.value, from.first - was.first,
                                   from.second - was.second};
        const struct slopes miss = {.value = end ? end[j] - last->joints.angle[j] : 0};
        if (gap.value == 0 && gap.first == 0 && gap.second == 0 && miss.value == 0)
            continue;
        const struct quintic offset = quintic_between(gap, miss, last->time);
        for (struct knot *knot = first; knot <= last; knot++) {
            const struct slopes at = knot < last ? quintic_at(&offset, knot->time) : miss;
            knot->joints.angle[j] += at.value;
            knot->joints.speed[j] += at.first;
            knot->joints.accel[j] += at.second;
        }
    }
}

void trajectory_of_spline(struct trajectory *trajectory, const struct spline *spline,
                          const struct joint_state *first, const struct joint_state *last)
{
    const double span = spline->length / spline->spans;
    trajectory->count = 0;
    trajectory_add(trajectory, 0, first);
    for (int i = 1; i < spline->spans; i++) {
        const struct joint_state joints = joints_on_spline(spline, i * span);
        trajectory_add(trajectory, i * span, &joints);
    }
    trajectory_add(trajectory, spline->length, last);
}

struct joint_state joints_on_spline(const struct spline *spline, double x)
{
    struct joint_state joints = {0};
    spline_at(spline, x, 0, joints.angle);
    spline_at(spline, x, 1, joints.speed);
    spline_at(spline, x, 2, joints.accel);
    return joints;
}
