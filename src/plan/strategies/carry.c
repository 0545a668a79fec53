#include "plan/strategies/carry.h"

#include "model/inverse.h"

#define LEAST_SPAN 0.003 /* s; in a shorter one, rounding would show as jerk */

enum { LEAST_SPANS = 20, SPANS_PER_PIECE = 4 };

struct carrier {
    const struct task *task;
    bool tilts;
    double depth; /* of the point that keeps to the path, m */
};

bool carry_follow(const struct task *task, const struct cup_motion *cup, double depth,
                  const double progress[PATH_ORDERS], double dt, struct joint_state *joints)
{
    const struct yaw_motion yaw = {task->yaw + task->turn * progress[0], task->turn * progress[1],
                                   task->turn * progress[2]};
    struct robot_frames frames;
    return robot_follow(&task->limits.rig->robot, cup, task->holds_yaw ? &yaw : NULL, depth, dt,
                        joints, &frames) != REACH_TOO_FAR;
}

bool carry_arrive(const struct task *task, double time, struct trajectory *trajectory)
{
    struct knot last = *trajectory_end(trajectory);
    const struct cup_motion cup = {.position = task->path->to, .axis = VEC3_UP};
    const bool reached =
        carry_follow(task, &cup, 0, (double[PATH_ORDERS]){1}, time - last.time, &last.joints);
    last.joints = joints_at_rest(last.joints.angle);
    trajectory_add(trajectory, time, &last.joints);
    return reached;
}

/* Lays the cup's axis on the specific force along its path. */
static void align(struct cup_motion *cup, const struct path_point *p)
{
    const struct vec3 force = specific_force(p->d[2]);
    const double per_size = 1 / vec3_length(force);
    cup->axis = vec3_scale(force, per_size);
    cup->axis_rate = vec3_scale(vec3_across(p->d[3], cup->axis), per_size);
    struct vec3 turning = vec3_add_scaled(vec3_across(p->d[4], cup->axis), cup->axis_rate,
                                          -2 * vec3_dot(p->d[3], cup->axis));
    cup->axis_accel = vec3_add_scaled(vec3_scale(turning, per_size), cup->axis,
                                      -vec3_dot(cup->axis_rate, cup->axis_rate));
}

/* Moves `joints` on by `dt`, to this progress. */
static bool place(const struct carrier *carrier, const double progress[PATH_ORDERS], double dt,
                  struct joint_state *joints)
{
    if (!carrier->task->path) {
        *joints = joints_travelled(carrier->task->joint_path, progress, NULL);
        return true;
    }
    const struct path_point p = path_travelled(carrier->task->path, progress);
    struct cup_motion cup = {vec3_add_scaled(p.d[0], VEC3_UP, -carrier->depth), p.d[1], p.d[2],
                             .axis = VEC3_UP};
    if (carrier->tilts)
        align(&cup, &p);
    return carry_follow(carrier->task, &cup, carrier->depth, progress, dt, joints);
}

/* Even knots from the trajectory's last to `until`. */
static bool extend(const struct carrier *carrier, const struct timing *timing, double until,
                   struct trajectory *trajectory)
{
    struct knot last = *trajectory_end(trajectory);
    const struct task *task = carrier->task;
    const int pieces = task->path ? task->path->pieces : task->joint_path->spans - 1;
    const double stretch = until - last.time;
    int spans =
        (int)ceil(stretch / timing->duration * (LEAST_SPANS + SPANS_PER_PIECE * pieces) - 1e-9);
    /* A long path speeds up and slows down in a small part of its time. */
    spans = spans < 3 && stretch > 0.15 ? 3 : spans;
    for (int i = 1; i <= spans; i++) {
        const double time = i == spans ? until : last.time + stretch * i / spans;
        double progress[PATH_ORDERS];
        timing_at(timing, time, progress);
        if (!place(carrier, progress, stretch / spans, &last.joints))
            return false;
        trajectory_add(trajectory, time, &last.joints);
    }
    return true;
}

/* A knot goes on each break of the timing, since a quintic cannot follow a jump inside it. */
bool carry(const struct task *task, const struct timing *timing, enum carriage carriage,
           struct trajectory *trajectory)
{
    const bool tilts = carriage == CARRY_ALIGNED;
    const struct carrier carrier = {task, tilts,
                                    tilts ? payload_main_mode(task->models.payload).depth : 0};
    double breaks[TIMING_BREAKS];
    const int count = timing_breaks(timing, breaks);
    const struct joint_state rest = joints_at_rest(task->start->joints.angle);
    trajectory_add(trajectory, 0, &rest);
    for (int i = 1; i < count; i++) {
        const bool crowded = breaks[i] < trajectory_duration(trajectory) + LEAST_SPAN ||
                             breaks[i] > timing->duration - LEAST_SPAN;
        if ((!crowded || i == count - 1) && !extend(&carrier, timing, breaks[i], trajectory))
            return false;
    }
    struct joint_state *end = &trajectory->knots[trajectory->count - 1].joints;
    *end = joints_at_rest(task->path ? end->angle : task->to);
    return true;
}
