#include "trial/forecast.h"

#include <stdlib.h>
#include <string.h>

#include "trial/ensemble.h"

/* Arm 0 is the weakest, and seeds draw the others. */
enum { FEW_ARMS = 6, USUAL_ARMS = 1 + 20, ALL_ARMS = 1 + 60 };

#define FIRST_SEED 0x736c6f77000 /* far from any that a user would pick */
#define OVER_WORST 1.15   /* by which an arm that was not tried may pass the worst that was */
#define GUARD_SHARE 0.9   /* of each guard's limit that may be used, for the same reason */
#define CLOSE_CALL 0.75   /* a strain above this is worth more arms */
#define HAZARD_STRAIN 1.3 /* sets how much a step with a hazard is slowed at a time */
#define BUDGET 1500.0     /* simulated time of one run, about a second of one core, s */
#define OPENING 8.0       /* of a plan too long for the budget, which ranks the arms, s */

/* One arm, and how it did in its last run. */
struct arm {
    const struct forecaster *forecaster;
    int number;
    struct hazard_watch watch;
    size_t step;    /* the last that moved */
    float *strains; /* of each step */
    double strain;  /* the highest of those */
    double wave;    /* m */
    double spill_risk;
    bool failed;
    struct error error;
};

struct forecaster {
    struct settings settings, weakest; /* share their lists with the caller's */
    struct control_setup setup;
    bool loaded, ranked;
    struct workload work;
    struct arm arms[ALL_ARMS]; /* the worst first, once ranked */
    int arm_count;
    /* Of the present run: */
    const struct plan *plan;
    size_t steps;
    double until; /* s */
    int first, count;
    float *strains;
};

void forecast_settings(struct settings *settings)
{
    struct tracking_settings *tracking = &settings->control.tracking;
    tracking->learned.count = 0;
    settings->faults.count = 0;
    if (isnan(tracking->uncertainty))
        return;
    struct sim_settings *sim = &settings->sim;
    sim->mismatch = tracking->uncertainty;
    sim->centre_extra_mass = NAN;
    for (int j = 0; j < settings->rig.robot.joint_count; j++)
        sim->centre[j] = settings->rig.robot.servos[j];
}

/* Few seeds draw both a weak servo and a heavy cup, and that arm is the first to stall. */
static void make_weakest(struct settings *settings)
{
    struct sim_settings *sim = &settings->sim;
    const struct grasp *grasp = &settings->rig.grasp;
    const double extra = isnan(sim->centre_extra_mass) ? grasp->extra_mass : sim->centre_extra_mass;
    const double payload =
        grasp->cup_mass + payload_liquid_mass(&settings->profile.payload) + extra;
    sim->centre_extra_mass = extra + sim->mismatch * payload;
    for (int j = 0; j < settings->rig.robot.joint_count; j++) {
        settings->rig.robot.servos[j].stall_torque *= 1 - sim->mismatch;
        settings->rig.robot.servos[j].free_speed *= 1 - sim->mismatch;
    }
    sim->mismatch = 0;
}

struct forecaster *forecaster_open(const struct settings *settings, bool loaded,
                                   struct workload work)
{
    struct forecaster *forecaster = allocated(calloc(1, sizeof *forecaster));
    forecaster->settings = *settings;
    forecast_settings(&forecaster->settings);
    forecaster->weakest = forecaster->settings;
    make_weakest(&forecaster->weakest);
    control_setup_init(&forecaster->setup, &settings->rig, &settings->profile.payload,
                       &forecaster->settings.control);
    /* Passive guards let the run go on, so that one run finds every step that is at fault. */
    guard_settings_scale(&forecaster->setup.settings.guards, GUARD_SHARE);
    forecaster->setup.settings.guards.passive = true;
    forecaster->arm_count = settings->rig.exact ? 1 : 1 + settings->forecast_arms;
    forecaster->loaded = loaded;
    forecaster->work = work;
    for (int i = 0; i < ALL_ARMS; i++)
        forecaster->arms[i] = (struct arm){forecaster, .number = i};
    return forecaster;
}

void forecaster_close(struct forecaster *forecaster)
{
    free(forecaster->strains);
    free(forecaster);
}

static bool is_cancelled(const struct forecaster *forecaster)
{
    return forecaster->work.cancel && atomic_load(forecaster->work.cancel);
}

static void watch_arm(void *context, struct runner *runner, const struct record *record)
{
    struct arm *arm = context;
    const struct forecaster *forecaster = arm->forecaster;
    if (record->stopped)
        return;
    if (record->time > forecaster->until || is_cancelled(forecaster))
        runner_command(runner, &(struct command){.kind = COMMAND_HALT});
    if (record->control.moving && (size_t)record->control.step < forecaster->steps)
        arm->step = (size_t)record->control.step;
    const double limit = lesser(forecaster->settings.profile.limits.spill_risk, 1);
    double strain = OVER_WORST * record->truth.spill_risk / limit;
    if (hazard_watch_add(&arm->watch, &runner->control, record))
        strain = greater(strain, HAZARD_STRAIN);
    arm->strains[arm->step] = (float)greater(strain, arm->strains[arm->step]);
    arm->strain = greater(strain, arm->strain);
}

static bool begin_arm(void *context, int member, struct simulation *simulation, struct error *error)
{
    (void)error;
    struct forecaster *forecaster = context;
    const int place = forecaster->first + member;
    struct arm *arm = &forecaster->arms[place];
    *arm = (struct arm){forecaster, arm->number,
                        .strains = forecaster->strains + (size_t)place * forecaster->steps};
    simulation->settings = arm->number == 0 ? &forecaster->weakest : &forecaster->settings;
    simulation->seed = FIRST_SEED + (uint64_t)arm->number;
    simulation->context = arm;
    return true;
}

static bool end_arm(void *context, int member, const struct outcome *outcome,
                    const struct error *error)
{
    struct forecaster *forecaster = context;
    struct arm *arm = &forecaster->arms[forecaster->first + member];
    arm->failed = !outcome || is_cancelled(forecaster);
    if (!outcome)
        arm->error = *error;
    else if (arm->failed)
        error_set(&arm->error, STATUS_RIG_FAULT, "Planning was cancelled.");
    arm->wave = outcome ? outcome->figures.peak_wave : NAN;
    arm->spill_risk = outcome ? outcome->figures.spill_risk : NAN;
    return !arm->failed;
}

static void tell_progress(void *context, int done)
{
    const struct forecaster *forecaster = context;
    if (forecaster->work.progress)
        forecaster->work.progress("Simulating",
                                  (double)(forecaster->first + done) / forecaster->count);
}

static int worst_first(const void *a, const void *b)
{
    const struct arm *first = a, *second = b;
    if (first->strain != second->strain)
        return first->strain > second->strain ? -1 : 1;
    return first->number - second->number;
}

/* Runs the arms from `first` up to `count`, and ranks all that have run. */
static bool run_arms(struct forecaster *forecaster, int first, int count, struct error *error)
{
    const size_t steps = forecaster->steps;
    memset(forecaster->strains + (size_t)first * steps, 0,
           (size_t)(count - first) * steps * sizeof *forecaster->strains);
    forecaster->first = first;
    forecaster->count = count;
    const struct ensemble ensemble = {.members = count - first,
                                      .threads = forecaster->work.threads,
                                      .simulation = {.plan = forecaster->plan,
                                                     .unloaded = !forecaster->loaded,
                                                     .setup = &forecaster->setup,
                                                     .watch = watch_arm,
                                                     .guard_spill = true},
                                      .vary = begin_arm,
                                      .take = end_arm,
                                      .progress = tell_progress,
                                      .context = forecaster};
    const struct arm *last = &forecaster->arms[first + ensemble_run(&ensemble) - 1];
    if (last->failed) {
        *error = last->error;
        return false;
    }
    qsort(forecaster->arms, (size_t)count, sizeof *forecaster->arms, worst_first);
    return true;
}

static int ascending(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static struct forecast summary_of(const struct forecaster *forecaster)
{
    const int count = forecaster->count;
    struct forecast forecast = {.arms = count, .has_range = count == forecaster->arm_count};
    double waves[ALL_ARMS];
    for (int i = 0; i < count; i++) {
        const struct arm *arm = &forecaster->arms[i];
        waves[i] = arm->wave;
        forecast.spill_risk = greater(arm->spill_risk, forecast.spill_risk);
        hazards_add(&forecast.hazards, arm->watch.found.spill);
        hazards_add(&forecast.hazards, arm->watch.found.harm);
    }
    qsort(waves, (size_t)count, sizeof *waves, ascending);
    forecast.low = 0.9 * waves[0];
    forecast.median = waves[count / 2];
    forecast.high = 1.05 * waves[count - 1 - count / 40];
    return forecast;
}

static void take_plan(struct forecaster *forecaster, const struct plan *plan)
{
    forecaster->plan = plan;
    forecaster->steps = 1;
    while (plan_step(plan, forecaster->steps))
        forecaster->steps++;
    forecaster->strains =
        allocated(reallocarray(forecaster->strains, ALL_ARMS * forecaster->steps, sizeof(float)));
}

int forecaster_arms(const struct forecaster *forecaster, const struct plan *plan)
{
    return (int)lesser(greater(BUDGET / plan_duration(plan), FEW_ARMS), forecaster->arm_count);
}

bool forecaster_run(struct forecaster *forecaster, const struct plan *plan, enum forecast_care care,
                    struct forecast *forecast, struct error *error)
{
    take_plan(forecaster, plan);
    const int most = forecaster_arms(forecaster, plan);
    forecaster->until = OPENING;
    if (most < forecaster->arm_count && !forecaster->ranked &&
        !run_arms(forecaster, 0, forecaster->arm_count, error))
        return false;
    forecaster->ranked = true;
    forecaster->until = INFINITY;

    const int wanted[] = {FEW_ARMS, USUAL_ARMS, ALL_ARMS};
    const int count = wanted[care] < most ? wanted[care] : most;
    if (!run_arms(forecaster, 0, count, error))
        return false;
    const double strain = forecaster->arms[0].strain;
    if (care == FORECAST_ENOUGH && count < most && strain > CLOSE_CALL && strain <= 1 &&
        !run_arms(forecaster, count, most, error))
        return false;
    *forecast = summary_of(forecaster);
    return true;
}

double forecaster_strain(const struct forecaster *forecaster, size_t step)
{
    double strain = 0;
    for (int i = 0; i < forecaster->count; i++)
        strain = greater(forecaster->arms[i].strains[step], strain);
    return strain;
}

bool forecast_plan(const struct settings *settings, const struct plan *plan,
                   struct forecast *forecast, struct error *error)
{
    struct forecaster *forecaster = forecaster_open(settings, true, (struct workload){0});
    const bool done = forecaster_run(forecaster, plan, FORECAST_ALL, forecast, error);
    forecaster_close(forecaster);
    return done;
}
