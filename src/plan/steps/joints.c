/* Motion that is straight in joint space. */
#include <string.h>

#include "plan/refuse.h"
#include "plan/steps.h"
#include "plan/strategies/carry.h"
#include "plan/strategies/search.h"

#define NO_TURN 1e-9 /* rad */

static bool draw(const struct task *task, int variant, double duration,
                 struct trajectory *trajectory)
{
    struct timing timing = {.law = variant == 0 ? TIMING_NONIC : TIMING_QUINTIC,
                            .duration = duration};
    return carry(task, &timing, CARRY_PLAIN, trajectory);
}

static bool generate(const struct task *task, struct segment *segment)
{
    return search_family(task, &(struct family){2, draw, 3}, segment);
}

/* A tilted cup shows a wave at the wall however slowly it moves, so the limits count from that. */
static void allow_for_tilt(struct task *task)
{
    const int samples = 32;
    const double margin = 1.01;
    double most = 0, tilt = 0;
    for (int i = 0; i <= samples; i++) {
        const struct joint_state joints = joints_on_spline(task->joint_path, (double)i / samples);
        tilt = robot_tilt(&task->limits.rig->robot, joints.angle);
        most = greater(most, tilt);
    }
    task->limits.of.wave += margin * payload_tilt_wave(task->limits.payload, most);
    task->limits.of.residual += margin * payload_tilt_wave(task->limits.payload, tilt);
    task->limits.of.heave += margin * (1 - cos(most));
}

bool go_by_joints(struct planner *planner, const double to[MAX_JOINTS], double duration)
{
    const double *from = planner->state.joints.angle;
    const int count = planner->task.limits.rig->robot.joint_count;
    double points[4 * MAX_JOINTS];
    struct task task = planner->task;
    task.joint_path = &(struct spline){3, 1, count, 1, points};
    task.duration = duration;
    memcpy(task.to, to, count * sizeof *to);
    if (joints_apart(from, task.to) < NO_TURN)
        return planner_hold(planner, duration);
    for (int point = 0; point < 4; point++)
        for (int j = 0; j < count; j++)
            points[point * count + j] = from[j] + (point - 1) * (to[j] - from[j]);
    if (task.limits.payload)
        allow_for_tilt(&task);
    return planner_move(planner, &(struct generator){.generate = generate}, task);
}

bool accept_joints(struct planner *planner, const double angle[MAX_JOINTS])
{
    const struct vec3 cup = robot_cup_pose(&planner->task.limits.rig->robot, angle).position;
    return accept_pose(&planner->task, "its target, with the cup at", cup, REACH_OK, angle,
                       planner->error);
}

bool plan_joints(struct planner *planner, const struct step *step)
{
    double to[MAX_JOINTS] = {0};
    for (int j = 0; j < planner->task.limits.rig->robot.joint_count; j++)
        to[j] = step->angles[j] + (step->relative ? planner->state.joints.angle[j] : 0);
    return accept_joints(planner, to) && go_by_joints(planner, to, step->duration);
}
