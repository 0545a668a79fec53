#include "plan/carry.h"

#include "model/inverse.h"

#define LEAST_SPAN 0.003 /* s; in a shorter one, rounding would show as jerk */

enum { LEAST_SPANS = 20, SPANS_PER_PIECE = 4 };

/* Moves `joints` on by `dt`, to this progress. */
typedef bool place_joints(const struct task *task, const double progress[PATH_ORDERS], double dt,
                          struct joint_state *joints);

static bool follow(const struct task *task, const struct cup_motion *cup, double depth, double dt,
                   struct joint_state *joints)
{
    struct robot_frames frames;
    return robot_follow(&task->rig->robot, cup, depth, dt, joints, &frames) != REACH_TOO_FAR;
}

static bool upright(const struct task *task, const double progress[PATH_ORDERS], double dt,
                    struct joint_state *joints)
{
    struct path_point p = path_travelled(&task->path->shape, task->path->controls, progress);
    struct cup_motion cup = {
        .position = p.d[0], .velocity = p.d[1], .accel = p.d[2], .axis = VEC3_UP};
    return follow(task, &cup, 0, dt, joints);
}

static bool aligned(const struct task *task, const double progress[PATH_ORDERS], double dt,
                    struct joint_state *joints)
{
    struct path_point p = path_travelled(&task->path->shape, task->path->controls, progress);
    const double depth = task->model->depth[0];
    struct cup_motion cup = {
        .position = vec3_add_scaled(p.d[0], VEC3_UP, -depth), .velocity = p.d[1], .accel = p.d[2]};
    struct vec3 force = specific_force(cup.accel);
    double per_size = 1 / vec3_length(force);
    cup.axis = vec3_scale(force, per_size);
    cup.axis_rate = vec3_scale(vec3_across(p.d[3], cup.axis), per_size);
    struct vec3 turning = vec3_add_scaled(vec3_across(p.d[4], cup.axis), cup.axis_rate,
                                          -2 * vec3_dot(p.d[3], cup.axis));
    cup.axis_accel = vec3_add_scaled(vec3_scale(turning, per_size), cup.axis,
                                     -vec3_dot(cup.axis_rate, cup.axis_rate));
    return follow(task, &cup, depth, dt, joints);
}

static bool straight(const struct task *task, const double progress[PATH_ORDERS], double dt,
                     struct joint_state *joints)
{
    (void)dt;
    for (int j = 0; j < JOINTS; j++) {
        double way = task->to[j] - task->from[j];
        joints->angle[j] = task->from[j] + way * progress[0];
        joints->speed[j] = way * progress[1];
        joints->accel[j] = way * progress[2];
    }
    return true;
}

/* Even knots from the track's last to `until`. */
static bool extend(const struct task *task, const struct timing *timing, place_joints *place,
                   double until, struct trajectory *track)
{
    const int per_whole = LEAST_SPANS + (task->path ? SPANS_PER_PIECE * task->path->pieces : 0);
    struct knot last = track->knots[track->count - 1];
    double stretch = until - last.time;
    int spans = (int)ceil(stretch / timing->duration * per_whole - 1e-9);
    /* A long path speeds up and slows down in a small part of its time. */
    spans = spans < 3 && stretch > 0.15 ? 3 : spans;
    for (int i = 1; i <= spans; i++) {
        double time = i == spans ? until : last.time + stretch * i / spans;
        double progress[PATH_ORDERS];
        timing_at(timing, time, progress);
        if (!place(task, progress, stretch / spans, &last.joints))
            return false;
        trajectory_add(track, time, &last.joints);
    }
    return true;
}

/* A knot goes on each break of the timing, since a quintic cannot follow a jump inside it. */
static bool carry(const struct task *task, const struct timing *timing, place_joints *place,
                  struct trajectory *track)
{
    double breaks[TIMING_BREAKS];
    int count = timing_breaks(timing, breaks);
    struct joint_state rest = joints_at_rest(task->from);
    trajectory_add(track, 0, &rest);
    for (int i = 1; i < count; i++) {
        bool crowded = breaks[i] < trajectory_duration(track) + LEAST_SPAN ||
                       breaks[i] > timing->duration - LEAST_SPAN;
        if ((!crowded || i == count - 1) && !extend(task, timing, place, breaks[i], track))
            return false;
    }
    track->knots[track->count - 1].joints = joints_at_rest(task->to);
    return true;
}

bool carry_upright(const struct task *task, const struct timing *timing, struct trajectory *track)
{
    return carry(task, timing, upright, track);
}

bool carry_aligned(const struct task *task, const struct timing *timing, struct trajectory *track)
{
    return carry(task, timing, aligned, track);
}

bool carry_joints(const struct task *task, const struct timing *timing, struct trajectory *track)
{
    return carry(task, timing, straight, track);
}
