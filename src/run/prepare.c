#include "run/prepare.h"

#include <stdlib.h>
#include <string.h>

#include "run/learned.h"
#include "run/predict.h"
#include "run/simulate.h"

#define FIRST_SEED 0x736c6f77000 /* far from any that a user would pick */
#define MARGIN 0.85 /* of the limit: other seeds can be worse than the worst of these */
#define MOST_SLOWDOWN 8.0
#define REPEAT_ENOUGH 20.0 /* s; by then the waves of earlier runs have built up all they will */

enum { SEEDS = 20, FEW_STEPS = 6 };

/* What is known of one step. */
struct pace {
    double risk;                     /* in the latest trial, during the step and the dwells after */
    double best_risk, best_slowdown; /* among those that were too high */
    int rounds;                      /* in which it was slowed */
    bool settled;                    /* slowing does not help it */
};

struct slowing {
    struct settings settings; /* shares its lists with the caller's */
    struct control_setup setup;
    const struct plan *plan;
    size_t count, moving; /* steps; and the last that moved in the trial */
    struct pace *paces;
    double *slowdown;
    int seed;     /* the last to fail, which is likeliest to fail again */
    double worst; /* spill risk, over the seeds tried on this plan */
};

static bool is_free(const struct step_summary *step)
{
    return !step->timed && step->kind != STEP_REPEAT;
}

static void watch(void *context, struct runner *runner, const struct record *record)
{
    (void)runner;
    struct slowing *slowing = context;
    const struct step_summary *step = plan_step(slowing->plan, (size_t)record->control.step);
    if (step && record->control.moving)
        slowing->moving = (size_t)record->control.step;
    double risk = record->truth.wave / cup_freeboard(&slowing->settings.profile.cup);
    slowing->worst = greater(slowing->worst, risk);
    if (record->stopped) /* by a guard, which a slower step may not trip */
        risk = greater(risk, slowing->settings.profile.limits.spill_risk);
    slowing->paces[slowing->moving].risk = greater(slowing->paces[slowing->moving].risk, risk);
}

/* Where the wave comes from tilt or from an earlier step, slowing only wastes time. */
static void slow(struct pace *pace, double target, double *slowdown)
{
    if (pace->rounds == 0 || pace->risk < 0.9 * pace->best_risk) {
        pace->best_risk = pace->risk;
        pace->best_slowdown = *slowdown;
    }
    pace->settled = *slowdown >= lesser(4 * pace->best_slowdown, MOST_SLOWDOWN);
    double factor = clamp(sqrt(pace->risk / target), 1.06 + 0.03 * pace->rounds++, 2);
    *slowdown = pace->settled ? pace->best_slowdown : lesser(*slowdown * factor, MOST_SLOWDOWN);
}

/* Gives whether any step's time has changed. */
static bool slow_risky_steps(struct slowing *slowing)
{
    const double target = MARGIN * slowing->settings.profile.limits.spill_risk;
    bool changed = false;
    for (size_t i = 0; i < slowing->count; i++) {
        struct pace *pace = &slowing->paces[i];
        if (pace->risk > target && !pace->settled && is_free(plan_step(slowing->plan, i))) {
            slow(pace, target, &slowing->slowdown[i]);
            changed = true;
        }
        pace->risk = 0;
    }
    return changed;
}

enum round { ROUND_PASSED, ROUND_SLOWED, ROUND_FAILED };

static enum round try_seeds(struct slowing *slowing, const struct plan_request *request,
                            struct error *error)
{
    struct simulation simulation = {.settings = &slowing->settings,
                                    .plan = slowing->plan,
                                    .setup = &slowing->setup,
                                    .watch = watch,
                                    .context = slowing};
    slowing->worst = 0;
    for (int i = 0; i < SEEDS; i++, slowing->seed = (slowing->seed + 1) % SEEDS) {
        struct outcome outcome;
        simulation.seed = FIRST_SEED + (uint64_t)slowing->seed;
        slowing->moving = 0;
        if (request->cancel && atomic_load(request->cancel)) {
            error_set(error, STATUS_RIG_FAULT, "Planning was cancelled.");
            return ROUND_FAILED;
        }
        if (!simulate(&simulation, &outcome, error))
            return ROUND_FAILED;
        /* With many steps nearly every seed finds one to slow, so they are slowed together. */
        if ((slowing->count <= FEW_STEPS || i == SEEDS - 1) && slow_risky_steps(slowing))
            return ROUND_SLOWED;
    }
    return ROUND_PASSED;
}

static bool is_cut_short(const struct plan *plan)
{
    for (size_t i = 0; plan_step(plan, i); i++)
        if (plan_step(plan, i)->kind == STEP_REPEAT && plan_step(plan, i)->duration > REPEAT_ENOUGH)
            return true;
    return false;
}

/* Takes over a plan of the request, whose repeats may be cut short, and gives the whole one. */
static struct plan *slowed(const struct settings *settings, struct plan_request request,
                           struct plan *plan, struct error *error)
{
    struct slowing *slowing = allocated(calloc(1, sizeof *slowing));
    slowing->settings = *settings;
    predict_settings(&slowing->settings);
    control_setup_init(&slowing->setup, &settings->rig, &settings->profile.cup,
                       &slowing->settings.control);
    slowing->count = steps_counted(settings->profile.steps, settings->profile.step_count);
    slowing->paces = allocated(calloc(slowing->count, sizeof *slowing->paces));
    request.slowdown = slowing->slowdown = allocated(calloc(slowing->count, sizeof(double)));
    for (size_t i = 0; i < slowing->count; i++)
        slowing->slowdown[i] = 1;

    while (plan) {
        slowing->plan = plan;
        enum round round = try_seeds(slowing, &request, error);
        if (round == ROUND_PASSED)
            break;
        free(plan);
        plan = round == ROUND_SLOWED ? plan_profile(&request, error) : NULL;
    }
    if (plan && is_cut_short(plan)) {
        free(plan);
        request.repeat_for = 0;
        plan = plan_profile(&request, error);
    }
    if (plan)
        plan_set_simulated_risk(plan, slowing->worst);
    free(slowing->paces);
    free(slowing->slowdown);
    free(slowing);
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
    struct plan *plan = plan_profile(
        &(struct plan_request){&settings->rig, &settings->profile, NULL, slowdown, REPEAT_ENOUGH},
        error);
    free(slowdown);
    return plan;
}

struct plan *prepare_plan(const struct settings *settings, const atomic_bool *cancel,
                          struct error *error)
{
    const struct profile *profile = &settings->profile;
    const bool soft = !settings->rig.exact && isfinite(profile->limits.spill_risk) &&
                      steps_have_free_time(profile->steps, profile->step_count);
    const struct plan_request request = {.rig = &settings->rig,
                                         .profile = profile,
                                         .cancel = cancel,
                                         .repeat_for = soft ? REPEAT_ENOUGH : 0};
    struct plan *plan = plan_profile(&request, error);
    if (plan && soft)
        plan = slowed(settings, request, plan, error);
    if (plan && !learned_check(settings, plan, error)) {
        free(plan);
        return NULL;
    }
    return plan;
}
