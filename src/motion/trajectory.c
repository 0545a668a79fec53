#include "motion/trajectory.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static void reserve(struct trajectory *track, size_t count)
{
    if (count <= track->capacity)
        return;
    track->capacity = count + count / 2 + 64;
    track->knots = allocated(reallocarray(track->knots, track->capacity, sizeof *track->knots));
}

void trajectory_add(struct trajectory *track, double time, const struct joint_state *joints)
{
    struct knot knot = {time, *joints}; /* `joints` may be a knot that is about to move */
    reserve(track, track->count + 1);
    track->knots[track->count++] = knot;
}

void trajectory_free(struct trajectory *track)
{
    free(track->knots);
    *track = (struct trajectory){0};
}

struct joint_state trajectory_at(const struct trajectory *track, double time)
{
    size_t low = 0, high = track->count - 1;
    if (time <= 0 || time >= track->knots[high].time)
        return track->knots[time <= 0 ? low : high].joints;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(track->knots[middle].time <= time ? &low : &high) = middle;
    }
    struct span span;
    struct joint_state joints;
    span_between(&span, &track->knots[low], &track->knots[high]);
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

void trajectory_stretch(struct trajectory *track, double duration)
{
    const double pace = trajectory_duration(track) / duration;
    for (struct knot *knot = track->knots; knot < track->knots + track->count; knot++) {
        knot->time /= pace;
        for (int j = 0; j < MAX_JOINTS; j++) {
            knot->joints.speed[j] *= pace;
            knot->joints.accel[j] *= square(pace);
        }
    }
    track->knots[track->count - 1].time = duration;
}
