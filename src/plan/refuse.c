#include "plan/refuse.h"

#include <stdio.h>

#include "model/dynamics.h"
#include "plan/check.h"

bool refuse_if_cancelled(struct planner *planner)
{
    return !task_cancelled(&planner->task) ||
           FAIL(planner->error, STATUS_RIG_FAULT, "planning was cancelled.");
}

bool refuse_motion(struct planner *planner, const struct task *task, const struct usage *usage,
                   double shortest)
{
    if (!refuse_if_cancelled(planner))
        return false;
    planner->offered = shortest;
    const bool drawn = usage->of[LIMIT_JERK] > 0;
    const struct phrase cause = usage_describe(usage, &task->limits, task_limits(task));
    if (shortest == 0)
        return FAIL(planner->error, STATUS_BAD_INPUT,
                    "cannot be done at any speed: %s%s. Choose another path or strategy, or ease "
                    "that limit.",
                    drawn ? cause.text : "no such motion is within the arm's reach",
                    task->near_singularity ? ", as it passes near a singularity of the arm" : "");
    return FAIL(planner->error, STATUS_BAD_INPUT,
                "cannot be done in %g s: %s. The shortest that the joints can manage is %.3f s. "
                "Give that or more, %sor leave the duration out.",
                task->duration * planner_speed(planner),
                drawn ? cause.text : "that is too fast for its strategy",
                ceil(1000 * shortest * planner_speed(planner) - 1e-6) / 1000,
                task->path ? "try another strategy, " : "");
}

/* Why the arm cannot stand there, and the remedy; empty if it can. */
static struct phrase fault_of_pose(const struct task *task, const double angle[MAX_JOINTS])
{
    const struct rig *rig = task->limits.rig;
    const struct usage usage = check_pose(task, angle);
    const enum limit worst = usage_worst(&usage, ARM_LIMITS);
    const double past = ceil(1000 * LENGTH_SCALE * (usage.of[worst] - 1)); /* mm */
    const int joint = robot_outside_range(&rig->robot, angle);
    struct phrase phrase = {""};
    if (joint >= 0)
        snprintf(phrase.text, sizeof phrase.text,
                 "is out of reach: it needs %s at %.1f deg, outside its range of %.1f to %.1f deg. "
                 "Keep nearer the middle of the arm's reach",
                 rig->robot.links[joint].name, angle[joint] / DEGREE,
                 rig->robot.links[joint].lower / DEGREE, rig->robot.links[joint].upper / DEGREE);
    else if (worst == LIMIT_TABLE && past > 0)
        snprintf(phrase.text, sizeof phrase.text,
                 "does not keep the cup and arm %.0f mm above the table. Raise it by %.0f mm",
                 1000 * rig->scene.clearance, past);
    else if (worst == LIMIT_WORKSPACE && past > 0)
        snprintf(phrase.text, sizeof phrase.text,
                 "is %.0f mm outside the rig's workspace. Move it in, or widen `workspace`", past);
    else if (worst != LIMIT_TORQUE && past > 0)
        snprintf(phrase.text, sizeof phrase.text, "is no place to stand: %s. Choose another",
                 usage_describe(&usage, &task->limits, ARM_LIMITS).text);
    else if (TORQUE_SHARE * usage.of[LIMIT_TORQUE] > HOLDING_SHARE)
        snprintf(phrase.text, sizeof phrase.text,
                 "takes %.0f %% of %s's stall torque just to hold the cup, and above %.0f %% a "
                 "weak servo gives way. On %.1f V it can hold %.0f g there. Bring it nearer the "
                 "base, or carry less",
                 ceil(100 * TORQUE_SHARE * usage.of[LIMIT_TORQUE]),
                 rig->robot.links[usage.part[LIMIT_TORQUE]].name, 100 * HOLDING_SHARE,
                 rig->robot.servos[0].voltage, floor(1e3 * robot_capacity(&rig->robot, angle)));
    return phrase;
}

bool accept_pose(const struct task *task, const char *role, struct vec3 point, enum reach reach,
                 const double angle[MAX_JOINTS], struct error *error)
{
    struct phrase fault = {"is out of reach with the cup upright. Keep nearer the middle of the "
                           "arm's reach; positions are in m, in the arm's base frame"};
    if (reach != REACH_TOO_FAR)
        fault = fault_of_pose(task, angle);
    return !fault.text[0] || FAIL(error, STATUS_BAD_INPUT, "%s [%.3f, %.3f, %.3f] %s.", role,
                                  point.x, point.y, point.z, fault.text);
}
