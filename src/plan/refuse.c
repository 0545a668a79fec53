#include "plan/refuse.h"

#include <stdio.h>

#include "model/capacity.h"
#include "plan/check.h"

bool refuse_if_cancelled(struct planner *planner)
{
    return !task_cancelled(&planner->task) ||
           FAIL(planner->error, STATUS_RIG_FAULT, "planning was cancelled.");
}

static struct phrase cause_of(const struct rig *rig, const struct usage *usage, unsigned set)
{
    if (usage_worst(usage, set) == LIMIT_RANGE && usage->part[LIMIT_RANGE] < 0)
        return (struct phrase){"no such motion is within the arm's reach"};
    return usage_describe(usage, &(struct limits){.rig = rig}, set);
}

bool refuse_motion(struct planner *planner, const struct motion *motion, const struct usage *usage,
                   double shortest)
{
    if (!refuse_if_cancelled(planner))
        return false;
    struct phrase cause =
        cause_of(planner->task.rig, usage, motion->duration > 0 ? ARM_LIMITS : ALL_LIMITS);
    if (shortest == 0)
        return FAIL(planner->error, STATUS_BAD_INPUT,
                    "cannot be done at any speed: %s. Choose another path or strategy, or ease "
                    "that limit.",
                    cause.text);
    const bool drawn = usage->of[LIMIT_JERK] > 0;
    return FAIL(planner->error, STATUS_BAD_INPUT,
                "cannot be done in %g s: %s. The shortest that the joints can manage is %.3f s. "
                "Give that or more, %sor leave the duration out.",
                motion->duration, drawn ? cause.text : "that is too fast for its strategy",
                ceil(1000 * shortest * planner_speed(planner) - 1e-6) / 1000,
                motion->path ? "try another strategy, " : "");
}

bool refuse_excitation(struct planner *planner, const struct step *step)
{
    const struct usage *usage = &planner->piece.usage;
    struct phrase cause = cause_of(planner->task.rig, usage, ARM_LIMITS);
    enum limit limit = usage_worst(usage, ARM_LIMITS);
    if (limit < LIMIT_SPEED || limit > LIMIT_JERK)
        return FAIL(planner->error, STATUS_BAD_INPUT,
                    "is too much for the arm: %s. Lower the amplitude, or start from another pose.",
                    cause.text);
    const bool turns = step->channel < JOINTS;
    double most = 0.98 * fabs(step->amplitude) / usage->of[limit] / (turns ? DEGREE : 1e-3);
    return FAIL(planner->error, STATUS_BAD_INPUT,
                "is too much for the arm: %s. Lower the frequency, or the amplitude to %.3g %s%s.",
                cause.text, most, turns ? "deg" : "mm",
                step->end_amplitude != 0 ? " and end_amplitude in proportion" : "");
}

/* Why the arm cannot stand there, and the remedy; empty if it can. */
static struct phrase fault_of_pose(const struct task *task, const double angle[MAX_JOINTS])
{
    const struct rig *rig = task->rig;
    struct usage usage = usage_none();
    check_pose(task, angle, &usage);
    struct phrase phrase = {""};
    int joint = robot_outside_range(&rig->robot, angle);
    if (joint >= 0)
        snprintf(phrase.text, sizeof phrase.text,
                 "is out of reach: it needs %s at %.1f deg, outside its range of %.1f to %.1f deg. "
                 "Keep nearer the middle of the arm's reach",
                 rig->robot.links[joint].name, angle[joint] / DEGREE,
                 rig->robot.links[joint].lower / DEGREE, rig->robot.links[joint].upper / DEGREE);
    else if (usage.of[LIMIT_TABLE] > 1)
        snprintf(phrase.text, sizeof phrase.text,
                 "does not keep the cup and arm %.0f mm above the table. Raise it by %.0f mm",
                 1000 * rig->scene.clearance,
                 ceil(1000 * LENGTH_SCALE * (usage.of[LIMIT_TABLE] - 1)));
    else if (usage.of[LIMIT_WORKSPACE] > 1)
        snprintf(phrase.text, sizeof phrase.text,
                 "is %.0f mm outside the rig's workspace. Move it in, or widen `workspace`",
                 ceil(1000 * LENGTH_SCALE * (usage.of[LIMIT_WORKSPACE] - 1)));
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

bool accept_pose(struct planner *planner, const char *role, struct vec3 point, enum reach reach,
                 const double angle[MAX_JOINTS])
{
    struct phrase fault = {"is out of reach with the cup upright. Keep nearer the middle of the "
                           "arm's reach; positions are in m, in the arm's base frame"};
    if (reach != REACH_TOO_FAR)
        fault = fault_of_pose(&planner->task, angle);
    return !fault.text[0] || FAIL(planner->error, STATUS_BAD_INPUT, "%s [%.3f, %.3f, %.3f] %s.",
                                  role, point.x, point.y, point.z, fault.text);
}
