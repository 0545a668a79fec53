/* The step `follow`: the follower, run ahead of time on rows, each known only at its time. */
#include <stdio.h>
#include <stdlib.h>

#include "plan/check.h"
#include "plan/follower.h"
#include "plan/refuse.h"
#include "plan/steps.h"

struct replay {
    struct rig rig; /* with its limits slowed */
    struct follower follower;
};

static void slow(struct joint_limits *limits, double factor)
{
    for (int j = 0; j < MAX_JOINTS; j++) {
        limits->speed[j] /= factor;
        limits->accel[j] /= square(factor);
        limits->jerk[j] /= factor * square(factor);
    }
}

/* A knot at each of the horizon's steps, but for the middle of a rest. */
static void add_knot(struct trajectory *trajectory, double time, const struct joint_state *joints)
{
    const struct knot *last = trajectory_end(trajectory);
    if (trajectory->count > 1 && joints_are_at_rest(joints) && joints_are_at_rest(&last->joints) &&
        joints_are_at_rest(&last[-1].joints))
        trajectory->count--;
    trajectory_add(trajectory, time, joints);
}

static bool run(struct planner *planner, const struct step *step, struct follower *follower)
{
    struct trajectory *trajectory = &planner->segment.trajectory;
    const struct timed_target *row = step->targets;
    size_t left = step->target_count;
    trajectory->count = 0;
    trajectory_add(trajectory, 0, &follower->joints);
    bool moving = true;
    for (long i = 1; moving || left > 0; i++) {
        const double time = (double)i * follower->horizon.dt;
        for (; left > 0 && row->time < time; row++, left--) {
            follower_advance(follower, greater(row->time - follower->clock, 0));
            follower_set_target(follower, row->at);
        }
        moving = follower_advance(follower, time - follower->clock);
        add_knot(trajectory, time, &follower->joints);
        if (!refuse_if_cancelled(planner) || !planner_has_room(planner, time))
            return false;
    }
    return true;
}

bool plan_follow(struct planner *planner, const struct step *step)
{
    struct task task = planner->task;
    const double factor = planner_slowdown(planner, &task);
    limits_allow(&task.limits, task.start->joints.angle);
    struct replay *replay = allocated(malloc(sizeof *replay));
    replay->rig = *task.limits.rig;
    slow(&replay->rig.robot.limits, factor / planner_speed(planner));
    struct limits limits = task.limits;
    limits.rig = &replay->rig;
    follower_begin(&replay->follower, &limits, task.start);
    const bool ran = run(planner, step, &replay->follower);
    const struct phrase why = hindrance_describe(replay->follower.hindrance, &limits);
    free(replay);
    if (!ran)
        return false;

    /* As for a step with a given duration: the waves are reported, and refuse nothing. */
    struct segment *segment = &planner->segment;
    task.duration = trajectory_duration(&segment->trajectory);
    planner->plan.steps[planner->step].slowdown = factor;
    snprintf(segment->note, NOTE_SIZE, "%s%s",
             *why.text ? "it ends short of its last target: " : "", why.text);
    return check_segment(&task, segment) ? planner_add(planner, &task)
                                         : refuse_motion(planner, &task, &segment->usage, 0);
}
