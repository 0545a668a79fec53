/*
 * Slowing by bracketing and bisection, of every step at once. The search runs on the worst few
 * arms, and its result is checked on all. The rounds are bounded, so time is linear in the steps.
 */
#include "trial/prepare.h"

#include <stdlib.h>
#include <string.h>

#include "trial/learned.h"

#define MOST_SLOWDOWN 8.0
#define RESOLUTION 1.03    /* of the bisection, as a ratio of durations */
#define REPEAT_ENOUGH 20.0 /* by then the waves of earlier runs have built up all they will, s */
#define CARRIED_STRAIN 0.5 /* a step with less is not blamed for a later one */

/* With more steps than a few, a round is dear, and their waves mix: the search is coarse. */
enum { FEW_STEPS = 3, FINE_ROUNDS = 16, COARSE_ROUNDS = 4, LONG_PLAN_ROUNDS = 2, SPARE_ROUNDS = 4 };

/* What is known of one step's slowdown. */
struct pace {
    double unsafe, safe;        /* the bracket; 0 for an end that is not known */
    double least_strain, least; /* the best of the unsafe ones */
    bool hopeless;              /* the wave comes from tilt or an earlier step */
};

struct search {
    struct plan_request request;
    struct forecaster *forecaster;
    size_t steps;
    struct pace *paces;
    double *slowdown;
    bool fine; /* small strides and bisection; else it stops at the first that is safe */
};

/* A wave falls about as the square of the duration. */
static double stride_from(struct pace *pace, double slowdown, double strain, bool fine)
{
    if (pace->least == 0 || strain < 0.9 * pace->least_strain) {
        pace->least_strain = strain;
        pace->least = slowdown;
    }
    pace->hopeless = slowdown >= lesser(2.5 * pace->least, MOST_SLOWDOWN);
    const double stride = fine ? clamp(sqrt(strain), 1.1, 1.3) : clamp(strain, 1.2, 1.5);
    return pace->hopeless ? pace->least : lesser(slowdown * stride, MOST_SLOWDOWN);
}

static double next_slowdown(struct pace *pace, double slowdown, double strain, bool fine)
{
    if (strain > 1) {
        pace->unsafe = slowdown;
        if (pace->safe <= slowdown) {
            pace->safe = 0;
            return stride_from(pace, slowdown, strain, fine);
        }
    } else {
        pace->safe = slowdown;
    }
    const bool wide = pace->unsafe > 0 && pace->safe > RESOLUTION * pace->unsafe;
    return fine && wide ? sqrt(pace->safe * pace->unsafe) : pace->safe;
}

static bool may_be_slowed(const struct step_summary *step)
{
    return !step->timed && step->kind != STEP_REPEAT;
}

/*
 * Gives whether any step's time has changed. A step also answers for those after it that cannot be
 * slowed, if the wave that it hands on is enough to put them over the limit.
 */
static bool update_slowdowns(struct search *search, const struct plan *plan)
{
    bool changed = false;
    double later = 0;
    for (size_t i = search->steps; i-- > 0;) {
        double strain = forecaster_strain(search->forecaster, i);
        if (!may_be_slowed(plan_step(plan, i)) || search->paces[i].hopeless) {
            later = greater(later, strain);
            continue;
        }
        if (strain > CARRIED_STRAIN && later - strain < 1)
            strain = greater(strain, later);
        later = 0;
        const double before = search->slowdown[i];
        search->slowdown[i] = next_slowdown(&search->paces[i], before, strain, search->fine);
        changed = changed || search->slowdown[i] != before;
    }
    return changed;
}

static bool has_hazards(const struct forecast *forecast)
{
    return forecast->hazards.spill.kind != HAZARD_NONE ||
           forecast->hazards.harm.kind != HAZARD_NONE;
}

static int rounds_for(struct search *search, const struct plan *plan)
{
    int free_steps = 0;
    for (size_t i = 0; i < search->steps; i++)
        free_steps += may_be_slowed(plan_step(plan, i));
    search->fine = free_steps <= FEW_STEPS && plan_duration(plan) <= LONG_PLAN;
    if (search->fine)
        return FINE_ROUNDS;
    return plan_duration(plan) > LONG_PLAN ? LONG_PLAN_ROUNDS : COARSE_ROUNDS;
}

/* Takes over the plan, and gives the slowed one with its last forecast. */
static struct plan *slow_down(struct search *search, struct plan *plan, struct forecast *forecast,
                              struct error *error)
{
    const int rounds = rounds_for(search, plan);
    enum forecast_care care = FORECAST_ENOUGH;
    for (int round = 1; plan; round++) {
        if (!forecaster_run(search->forecaster, plan, care, forecast, error)) {
            free(plan);
            return NULL;
        }
        search->fine = search->fine && round < rounds;
        const bool goes_on = round < rounds + (has_hazards(forecast) ? SPARE_ROUNDS : 0);
        const bool changed = goes_on && update_slowdowns(search, plan);
        if (!changed && care == FORECAST_ENOUGH)
            break;
        care = changed && round + 1 < rounds ? FORECAST_WORST_FEW : FORECAST_ENOUGH;
        if (changed) {
            free(plan);
            plan = plan_profile(&search->request, error);
        }
    }
    return plan;
}

static bool is_cut_short(const struct plan *plan)
{
    for (size_t i = 0; plan_step(plan, i); i++)
        if (plan_step(plan, i)->kind == STEP_REPEAT && plan_step(plan, i)->duration > REPEAT_ENOUGH)
            return true;
    return false;
}

static struct plan *plan_for_soft_arm(struct search *search, bool may_slow,
                                      struct forecast *forecast, struct error *error)
{
    struct forecast last = {0};
    struct plan *plan = plan_profile(&search->request, error);
    if (plan && may_slow)
        plan = slow_down(search, plan, &last, error);
    if (plan && forecast && !last.is_final &&
        !forecaster_run(search->forecaster, plan, FORECAST_ALL, &last, error)) {
        free(plan);
        return NULL;
    }
    if (forecast)
        *forecast = last;
    if (!plan || !is_cut_short(plan))
        return plan;
    free(plan);
    search->request.repeat_for = 0;
    return plan_profile(&search->request, error);
}

static struct plan *plan_with_forecast(const struct settings *settings, struct workload work,
                                       struct forecast *forecast, struct error *error)
{
    const struct profile *profile = &settings->profile;
    struct plan_request request = {.rig = &settings->rig,
                                   .profile = profile,
                                   .cancel = work.cancel,
                                   .progress = work.progress};
    const bool may_slow = isfinite(profile->limits.spill_risk) &&
                          steps_have_free_time(profile->steps, profile->step_count);
    /* An exact arm raises the wave that was planned, so only a guard could surprise it. */
    const bool guarded =
        settings->faults.count > 0 || strcmp(settings->devices.arm.link.driver, "none") != 0;
    if ((settings->rig.exact && !guarded) || (!may_slow && !forecast))
        return plan_profile(&request, error);

    const size_t steps = steps_counted(profile->steps, profile->step_count);
    struct search search = {request, forecaster_open(settings, true, work), steps,
                            .paces = allocated(calloc(steps + 1, sizeof *search.paces)),
                            .slowdown = allocated(calloc(steps + 1, sizeof *search.slowdown))};
    for (size_t i = 0; i < steps; i++)
        search.slowdown[i] = 1;
    search.request.slowdown = search.slowdown;
    search.request.repeat_for = REPEAT_ENOUGH;
    search.request.memory = plan_memory_new(steps);
    struct plan *plan = plan_for_soft_arm(&search, may_slow, forecast, error);
    plan_memory_free(search.request.memory);
    forecaster_close(search.forecaster);
    free(search.paces);
    free(search.slowdown);
    return plan;
}

struct plan *prepare_trial(const struct settings *settings, struct workload work,
                           struct forecast *forecast, struct error *error)
{
    if (forecast)
        *forecast = (struct forecast){0};
    struct plan *plan = plan_with_forecast(settings, work, forecast, error);
    if (plan && !learned_check(settings, plan, error)) {
        free(plan);
        return NULL;
    }
    return plan;
}

struct plan *prepare_plan(const struct settings *settings, const atomic_bool *cancel,
                          struct error *error)
{
    return prepare_trial(settings, (struct workload){.cancel = cancel}, NULL, error);
}

struct plan *prepare_excerpt(const struct settings *settings, const struct plan *whole,
                             struct error *error)
{
    const size_t count = steps_counted(settings->profile.steps, settings->profile.step_count);
    if (!is_cut_short(whole))
        return plan_copy(whole);
    double *slowdown = allocated(calloc(count, sizeof *slowdown));
    for (size_t i = 0; i < count; i++)
        slowdown[i] = plan_step(whole, i)->slowdown;
    const struct plan_request request = {.rig = &settings->rig,
                                         .profile = &settings->profile,
                                         .slowdown = slowdown,
                                         .repeat_for = REPEAT_ENOUGH};
    struct plan *plan = plan_profile(&request, error);
    free(slowdown);
    return plan;
}
