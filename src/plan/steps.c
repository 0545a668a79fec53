/* Walks a profile's steps. */
#include "plan/steps.h"

#include <string.h>

#include "plan/refuse.h"
#include "plan/strategy.h"

#define UNLIKELY_LEAN (10 * DEGREE) /* of the cup at the ready pose: a sign of a wrong grasp */

static bool plan_steps_from(struct planner *planner, const struct step *steps, size_t count,
                            size_t index);

static bool plan_dwell(struct planner *planner, const struct step *step)
{
    return planner_hold(planner, step->duration);
}

static bool plan_repeat(struct planner *planner, const struct step *step)
{
    const size_t first = planner->step + 1;
    const double began = planner->plan.duration, enough = planner->request->repeat_for;
    for (int run = 0; run < step->times; run++) {
        if (enough > 0 && run > 1 && planner->plan.duration - began > enough)
            break;
        if (!plan_steps_from(planner, step->body, step->body_count, first))
            return false;
    }
    return true;
}

static const struct {
    const char *name;
    bool (*plan)(struct planner *planner, const struct step *step);
} kinds[STEP_KINDS] = {
    [STEP_MOVE] = {"move", plan_move},
    [STEP_DWELL] = {"dwell", plan_dwell},
    [STEP_GO] = {"go", plan_go},
    [STEP_PICK] = {"pick", plan_pick},
    [STEP_PLACE] = {"place", plan_place},
    [STEP_GRIP] = {"grip", plan_grip},
    [STEP_RELEASE] = {"release", plan_release},
    [STEP_VIA] = {"via", plan_via},
    [STEP_CIRCLE] = {"circle", plan_circle},
    [STEP_EIGHT] = {"eight", plan_eight},
    [STEP_TABLE] = {"table", plan_table},
    [STEP_JOINTS] = {"joints", plan_joints},
    [STEP_FOLLOW] = {"follow", plan_follow},
    [STEP_REPEAT] = {"repeat", plan_repeat},
    [STEP_STEP] = {"step", plan_step_excitation},
    [STEP_SINE] = {"sine", plan_oscillation},
    [STEP_CHIRP] = {"chirp", plan_oscillation},
    [STEP_TRAJECTORY] = {"trajectory", plan_trajectory},
};

const char *step_kind_name(enum step_kind kind)
{
    return (unsigned)kind < STEP_KINDS ? kinds[kind].name : "?";
}

static bool plan_steps_from(struct planner *planner, const struct step *steps, size_t count,
                            size_t index)
{
    for (const struct step *step = steps; count-- > 0; step++) {
        struct step_summary *summary = &planner->plan.steps[index];
        const double began = planner->plan.duration;
        planner->step = index;
        planner->waited = 0;
        if (planner->request->progress && summary->depth == 0)
            planner->request->progress("Planning",
                                       (double)index / (double)planner->plan.step_count);
        if (!refuse_if_cancelled(planner) || !kinds[step->kind].plan(planner, step))
            return false;
        double waited = step->kind == STEP_REPEAT ? 0 : planner->waited;
        summary->runs++;
        summary->wait = greater(summary->wait, waited);
        summary->duration = greater(summary->duration, planner->plan.duration - began - waited);
        index += steps_counted(step, 1);
    }
    return true;
}

/* Gives how many steps these are with each repeat written out. */
static double list_steps(const struct step *steps, size_t count, int depth,
                         struct step_summary **next)
{
    double total = (double)count;
    for (const struct step *step = steps; count-- > 0; step++) {
        struct step_summary *summary = (*next)++;
        summary->kind = step->kind;
        summary->line = step->line;
        summary->depth = depth;
        summary->timed = step->duration > 0 || step->kind == STEP_DWELL;
        total += step->times * list_steps(step->body, step->body_count, depth + 1, next);
    }
    return total;
}

/* As far as the profile gives it, s. */
static double given_time(const struct step *steps, size_t count)
{
    double total = 0;
    for (const struct step *step = steps; count-- > 0; step++)
        total +=
            step->duration + step->hold + step->times * given_time(step->body, step->body_count);
    return total;
}

static void name_the_place(struct error *error, const struct profile *profile, int line)
{
    if (line > 0)
        error_prefix(error, "%s:%d: ", profile->file, line);
    else if (profile->file[0])
        error_prefix(error, "%s: ", profile->file);
}

static bool plan_all(struct planner *planner)
{
    const struct profile *profile = planner->request->profile;
    struct step_summary *next = planner->plan.steps;
    double total = list_steps(profile->steps, profile->step_count, 0, &next);
    if (total > PLAN_MOST_STEPS)
        return FAIL(planner->error, STATUS_BAD_INPUT,
                    "%s: its repeats come to %.0f steps, above the limit of %d. Split it into "
                    "several trials.",
                    profile->file, total, PLAN_MOST_STEPS);
    if (!planner_has_room(planner, given_time(profile->steps, profile->step_count))) {
        error_prefix(planner->error, "%s: its durations: ", profile->file);
        return false;
    }
    planner->strategy = strategy_named(profile->strategy);
    if (!planner->strategy)
        return FAIL(planner->error, STATUS_BAD_INPUT, "%s: there is no strategy \"%s\".",
                    profile->file, profile->strategy);
    if (profile_grasps(profile))
        grasp_begin(planner);
    if (plan_steps_from(planner, profile->steps, profile->step_count, 0))
        return true;
    const struct step_summary *step = &planner->plan.steps[planner->step];
    error_prefix(planner->error, "step %zu (%s): ", planner->step + 1, step_kind_name(step->kind));
    name_the_place(planner->error, profile, step->line);
    return false;
}

bool start_joints(const struct plan_request *request, double angle[MAX_JOINTS], struct error *error)
{
    const struct profile *profile = request->profile;
    const struct robot *robot = &request->rig->robot;
    struct hand hand;
    hand_init(&hand, profile, request->rig);
    const struct task bare = {.limits = {&hand.rig, &profile->payload, .of = profile->limits}};
    const bool by_joints = profile->start_joint_count > 0;
    memcpy(angle, by_joints ? profile->start_joints : request->rig->ready,
           MAX_JOINTS * sizeof *angle);
    const double lean = robot_tilt(robot, angle);
    const enum reach reach =
        by_joints ? REACH_OK : robot_solve(robot, profile->start, VEC3_UP, 0, angle);
    if (accept_pose(&bare, by_joints ? "start, with the cup at" : "start",
                    by_joints ? robot_cup_pose(robot, angle).position : profile->start, reach,
                    angle, error))
        return true;
    if (!by_joints && reach != REACH_OK && lean > UNLIKELY_LEAN)
        error_prefix(error,
                     "the cup leans %.0f deg at the rig's `ready`; set grasp.rotation so "
                     "that its z is up there. As it is, the ",
                     lean / DEGREE);
    name_the_place(error, profile, profile->start_line);
    return false;
}

struct plan *plan_profile(const struct plan_request *request, struct error *error)
{
    const struct profile *profile = request->profile;
    double start[MAX_JOINTS];
    if (!start_joints(request, start, error))
        return NULL;
    struct planner *planner =
        planner_begin(request, start, steps_counted(profile->steps, profile->step_count), error);
    return planner_end(planner, plan_all(planner));
}
