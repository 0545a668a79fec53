#include "trial/prepare.h"

#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"
#include "plan/memory.h"
#include "trial/learned.h"
#include "trial/risks.h"

#define MOST_SLOWDOWN 8.0
#define REPEAT_ENOUGH 20.0 /* s; by then the waves of earlier runs have built up all they will */
#define CARRIED_SHARE 0.5  /* of the limit: a step with less risk is not blamed for a later one */

enum { FEW_STEPS = 6 };

/* What is known of one step. */
struct pace {
    double best_risk, best_slowdown; /* among those that were too high */
    int rounds;                      /* in which it was slowed */
    bool settled;                    /* slowing does not help it */
};

struct slowing {
    struct risk_survey *survey;
    double limit;
    struct pace *paces;
    double *slowdown;
    bool *decisive;
};

static bool may_slow(const struct slowing *slowing, const struct plan *plan, size_t index)
{
    const struct step_summary *step = plan_step(plan, index);
    return !step->timed && step->kind != STEP_REPEAT && !slowing->paces[index].settled;
}

/* Where the wave comes from tilt or from an earlier step, slowing only wastes time. */
static void slow(struct pace *pace, double risk, double limit, double *slowdown)
{
    if (pace->rounds == 0 || risk < 0.9 * pace->best_risk) {
        pace->best_risk = risk;
        pace->best_slowdown = *slowdown;
    }
    pace->settled = *slowdown >= lesser(4 * pace->best_slowdown, MOST_SLOWDOWN);
    double factor = clamp(sqrt(risk / limit), 1.06 + 0.03 * pace->rounds++, 2);
    *slowdown = pace->settled ? pace->best_slowdown : lesser(*slowdown * factor, MOST_SLOWDOWN);
}

/*
 * Gives whether any step's time has changed. A step also answers for those after it that cannot be
 * slowed, if the wave that it hands on is enough to put them over the limit.
 */
static bool slow_risky_steps(struct slowing *slowing, const struct plan *plan)
{
    const double limit = slowing->limit;
    bool changed = false;
    double later = 0;
    for (size_t i = slowing->survey->steps; i-- > 0;) {
        double risk = slowing->survey->bounds[i];
        if (!may_slow(slowing, plan, i)) {
            later = greater(later, risk);
            continue;
        }
        if (risk > CARRIED_SHARE * limit && later - risk < limit)
            risk = greater(risk, later);
        later = 0;
        if (risk > limit) {
            slow(&slowing->paces[i], risk, limit, &slowing->slowdown[i]);
            changed = true;
        }
    }
    return changed;
}

static bool try_seeds(struct slowing *slowing, const struct plan *plan, struct error *error)
{
    /* With many steps nearly every seed finds one to slow, so they are slowed together. */
    const size_t steps = slowing->survey->steps;
    for (size_t i = 0; i < steps; i++)
        slowing->decisive[i] = steps <= FEW_STEPS && may_slow(slowing, plan, i);
    return risk_survey_run(slowing->survey, plan, slowing->decisive, error);
}

static bool is_cut_short(const struct plan *plan)
{
    for (size_t i = 0; plan_step(plan, i); i++)
        if (plan_step(plan, i)->kind == STEP_REPEAT && plan_step(plan, i)->duration > REPEAT_ENOUGH)
            return true;
    return false;
}

/* Takes over a plan of the request, whose repeats may be cut short, and gives the whole one. */
static struct plan *slowed(struct risk_survey *survey, struct plan_request request,
                           struct plan *plan, struct error *error)
{
    struct slowing slowing = {survey, request.profile->limits.spill_risk,
                              allocated(calloc(survey->steps, sizeof *slowing.paces)),
                              allocated(calloc(survey->steps, sizeof *slowing.slowdown)),
                              allocated(calloc(survey->steps, sizeof *slowing.decisive))};
    for (size_t i = 0; i < survey->steps; i++)
        slowing.slowdown[i] = 1;
    request.slowdown = slowing.slowdown;

    while (plan) {
        const bool tried = try_seeds(&slowing, plan, error);
        if (tried && !slow_risky_steps(&slowing, plan))
            break;
        free(plan);
        plan = tried ? plan_profile(&request, error) : NULL;
    }
    if (plan && is_cut_short(plan)) {
        free(plan);
        request.repeat_for = 0;
        plan = plan_profile(&request, error);
    }
    if (plan)
        plan_set_simulated_risk(plan, survey->worst);
    free(slowing.paces);
    free(slowing.slowdown);
    free(slowing.decisive);
    return plan;
}

struct plan *prepare_excerpt(const struct settings *settings, const struct plan *whole,
                             struct error *error)
{
    const size_t count = steps_counted(settings->profile.steps, settings->profile.step_count);
    if (!is_cut_short(whole))
        return memcpy(allocated(malloc(plan_size(whole))), whole, plan_size(whole));
    double *slowdown = allocated(calloc(count, sizeof *slowdown));
    for (size_t i = 0; i < count; i++)
        slowdown[i] = plan_step(whole, i)->slowdown;
    struct plan *plan =
        plan_profile(&(struct plan_request){&settings->rig, &settings->profile, NULL, slowdown,
                                            .repeat_for = REPEAT_ENOUGH},
                     error);
    free(slowdown);
    return plan;
}

struct plan *prepare_plan_on(int threads, const struct settings *settings,
                             const atomic_bool *cancel, struct error *error)
{
    const struct profile *profile = &settings->profile;
    const bool soft = !settings->rig.exact && isfinite(profile->limits.spill_risk) &&
                      steps_have_free_time(profile->steps, profile->step_count);
    const struct plan_request request = {
        .rig = &settings->rig,
        .profile = profile,
        .cancel = cancel,
        .repeat_for = soft ? REPEAT_ENOUGH : 0,
        .memory =
            soft ? plan_memory_new(steps_counted(profile->steps, profile->step_count)) : NULL};
    struct plan *plan = plan_profile(&request, error);
    if (plan && soft) {
        struct risk_survey *survey = risk_survey_open(settings, threads, cancel);
        plan = slowed(survey, request, plan, error);
        risk_survey_close(survey);
    }
    if (soft)
        plan_memory_free(request.memory);
    if (plan && !learned_check(settings, plan, error)) {
        free(plan);
        return NULL;
    }
    return plan;
}

struct plan *prepare_plan(const struct settings *settings, const atomic_bool *cancel,
                          struct error *error)
{
    return prepare_plan_on(parallel_cores(), settings, cancel, error);
}
