/* Walks a profile's steps. */
#include "plan/steps.h"

#include <string.h>

#include "plan/refuse.h"

static bool plan_steps_from(struct planner *planner, const struct step *steps, size_t count,
                            size_t index);

static bool plan_dwell(struct planner *planner, const struct step *step)
{
    return planner_hold(planner, step->duration);
}

static bool plan_repeat(struct planner *planner, const struct step *step)
{
    const size_t first = planner->step + 1;
    const double began = planner->draft.duration, enough = planner->request->repeat_for;
    for (int run = 0; run < step->times; run++) {
        if (enough > 0 && run > 1 && planner->draft.duration - began > enough)
            break;
        if (!plan_steps_from(planner, step->body, step->body_count, first))
            return false;
    }
    return true;
}

static bool (*const planners[STEP_KINDS])(struct planner *, const struct step *) = {
    [STEP_MOVE] = plan_move,
    [STEP_DWELL] = plan_dwell,
    [STEP_VIA] = plan_via,
    [STEP_CIRCLE] = plan_circle,
    [STEP_EIGHT] = plan_eight,
    [STEP_TABLE] = plan_table,
    [STEP_JOINTS] = plan_joints,
    [STEP_REPEAT] = plan_repeat,
    [STEP_STEP] = plan_step_excitation,
    [STEP_SINE] = plan_oscillation,
    [STEP_CHIRP] = plan_oscillation,
};

static bool plan_steps_from(struct planner *planner, const struct step *steps, size_t count,
                            size_t index)
{
    for (const struct step *step = steps; step < steps + count; step++) {
        struct step_summary *summary = &planner->draft.steps[index];
        const double began = planner->draft.duration;
        planner->step = index;
        planner->part = 0;
        planner->waited = 0;
        if (!refuse_if_cancelled(planner) || !planners[step->kind](planner, step))
            return false;
        double waited = step->kind == STEP_REPEAT ? 0 : planner->waited;
        summary->runs++;
        summary->wait = greater(summary->wait, waited);
        summary->duration = greater(summary->duration, planner->draft.duration - began - waited);
        index += steps_counted(step, 1);
    }
    return true;
}

/* Gives how many steps these are with each repeat written out. */
static double list_steps(const struct step *steps, size_t count, int depth,
                         struct step_summary **next)
{
    double total = (double)count;
    for (const struct step *step = steps; step < steps + count; step++) {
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
    for (const struct step *step = steps; step < steps + count; step++)
        total +=
            step->duration + step->hold + step->times * given_time(step->body, step->body_count);
    return total;
}

static void name_the_step(const struct planner *planner)
{
    const struct step_summary *step = &planner->draft.steps[planner->step];
    const char *file = planner->request->profile->file;
    error_prefix(planner->error, "step %zu (%s): ", planner->step + 1, step_kind_name(step->kind));
    if (step->line > 0)
        error_prefix(planner->error, "%s:%d: ", file, step->line);
    else if (file[0])
        error_prefix(planner->error, "%s: ", file);
}

static bool plan_all(struct planner *planner)
{
    const struct profile *profile = planner->request->profile;
    struct step_summary *next = planner->draft.steps;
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
    if (plan_steps_from(planner, profile->steps, profile->step_count, 0))
        return true;
    name_the_step(planner);
    return false;
}

bool start_joints(const struct plan_request *request, double angle[MAX_JOINTS], struct error *error)
{
    const struct profile *profile = request->profile;
    memcpy(angle, request->rig->ready, sizeof request->rig->ready);
    enum reach reach = robot_solve(&request->rig->robot, profile->start, VEC3_UP, 0, angle);
    struct planner bare = {.task = {.rig = request->rig, .cup = &profile->cup}, .error = error};
    if (accept_pose(&bare, "start", profile->start, reach, angle))
        return true;
    if (profile->start_line > 0)
        error_prefix(error, "%s:%d: ", profile->file, profile->start_line);
    else if (profile->file[0])
        error_prefix(error, "%s: ", profile->file);
    return false;
}

struct plan *plan_profile(const struct plan_request *request, struct error *error)
{
    const struct profile *profile = request->profile;
    double start[MAX_JOINTS];
    if (!start_joints(request, start, error))
        return NULL;
    struct planner planner;
    planner_begin(&planner, request, start, steps_counted(profile->steps, profile->step_count),
                  error);
    return planner_end(&planner, plan_all(&planner));
}
