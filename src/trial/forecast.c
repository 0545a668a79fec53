#include "trial/forecast.h"

#include <stdlib.h>
#include <string.h>

#include "math/statistics.h"
#include "sim/draw.h"
#include "trial/ensemble.h"

/* Arm 0 is the weakest, and seeds draw the others. */
enum { LONG_ARMS = 4, FEW_ARMS = 8, USUAL_ARMS = 1 + 20, ALL_ARMS = 1 + 60 };

#define FIRST_SEED 0x736c6f77000 /* far from any that a user would pick */
#define GUARD_SHARE 0.9  /* of each guard's limit that may be used: other arms may be worse */
#define CLOSE_CALL 0.75  /* a strain above this is worth more arms */
#define STOP_STRAIN 1.3  /* of a step in which the wave's guard would stop the arm */
#define GRAVE_STRAIN 2.0 /* of one with a worse hazard, which no arm may show */
#define SUDDEN_SPILL 1.3 /* a spill risk that no slow build-up reaches */
#define OPENING 8.0      /* of a long plan, which ranks the arms, s */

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
    bool loaded;
    bool sampled; /* the first arms stand for all, as a long plan needs */
    struct workload work;
    struct arm arms[ALL_ARMS]; /* the worst first */
    int arm_count;
    /* Of the present run: */
    const struct plan *plan;
    size_t steps;
    double until; /* s */
    int first, count;
    float *strains;
};

/*
 * Makes each seed draw an arm that the real one might be: about the figures in `servos`, within
 * their uncertainty. What was learned suits one arm only, and goes.
 */
static void make_possible(struct settings *settings)
{
    struct tracking_settings *tracking = &settings->control.tracking;
    tracking->learned.count = 0;
    settings->faults.count = 0;
    /* A plan must not know of an error that is provoked. */
    settings->sim.table_error = settings->sim.cup_error[0] = settings->sim.cup_error[1] = NAN;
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
        sim->centre[j] = servo_overlaid(&settings->rig.robot.servos[j], &sim->centre[j]);
        sim->centre[j].stall_torque *= 1 - sim->mismatch;
        sim->centre[j].free_speed *= 1 - sim->mismatch;
    }
    sim->mismatch = 0;
}

static int worst_first(const void *a, const void *b)
{
    const struct arm *first = a, *second = b;
    if (first->strain != second->strain)
        return first->strain > second->strain ? -1 : 1;
    return first->number - second->number;
}

/* Until they have run, the weakest and the liveliest are taken for the worst. */
static void rank_untried(struct forecaster *forecaster)
{
    for (int i = 0; i < forecaster->arm_count; i++) {
        const struct sim_start start = {.settings = &forecaster->settings.sim,
                                        .seed = FIRST_SEED + (uint64_t)i};
        forecaster->arms[i] =
            (struct arm){forecaster, .number = i, .strain = i ? draw_liveliness(&start) : INFINITY};
    }
    qsort(forecaster->arms, (size_t)forecaster->arm_count, sizeof *forecaster->arms, worst_first);
}

struct forecaster *forecaster_open(const struct settings *settings, bool loaded,
                                   struct workload work)
{
    struct forecaster *forecaster = allocated(calloc(1, sizeof *forecaster));
    forecaster->settings = *settings;
    make_possible(&forecaster->settings);
    /* Passive guards let the run go on, so that one run finds every step that is at fault. */
    guard_settings_scale(&forecaster->settings.control.guards, GUARD_SHARE);
    forecaster->settings.control.guards.passive = true;
    forecaster->weakest = forecaster->settings;
    make_weakest(&forecaster->weakest);
    forecaster->arm_count = settings->rig.exact ? 1 : 1 + settings->forecast_arms;
    forecaster->loaded = loaded;
    forecaster->work = work;
    rank_untried(forecaster);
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
    double strain = lesser(record->truth.spill_risk / limit, 0.99 * GRAVE_STRAIN);
    if (hazard_watch_add(&arm->watch, &runner->control, record))
        strain = greater(strain, arm->watch.grave ? GRAVE_STRAIN : STOP_STRAIN);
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

/* How many of the arms that ran may be worse than the one that stands for 19 in 20. */
static int outliers(const struct forecaster *forecaster)
{
    return forecaster->sampled ? 0 : forecaster->arm_count / 20;
}

/* Sorts the arms' values, and gives that arm's. */
static double usual_of(const struct forecaster *forecaster, double values[ALL_ARMS])
{
    sort_ascending(values, (size_t)forecaster->count);
    return values[forecaster->count - 1 - outliers(forecaster)];
}

static struct hazards hazards_of(const struct forecaster *forecaster)
{
    const int tolerated = forecaster->sampled ? LONG_ARMS - 2 : forecaster->arm_count / 5;
    struct hazards hazards = {0}, stops = {0};
    int by_wave = 0, by_other = 0;
    for (int i = 0; i < forecaster->count; i++) {
        const struct hazard_watch *watch = &forecaster->arms[i].watch;
        /* Over a long plan a wave builds up slowly, and its guard ends the trial in time. */
        hazards_add(forecaster->sampled && watch->found.spill.value < SUDDEN_SPILL ? &stops
                                                                                   : &hazards,
                    watch->found.spill);
        hazards_add(&hazards, watch->found.harm);
        hazards_add(&stops, watch->stops.spill);
        hazards_add(&stops, watch->stops.harm);
        by_wave += watch->stops.spill.kind != HAZARD_NONE;
        by_other += watch->stops.harm.kind != HAZARD_NONE;
    }
    if (by_wave > tolerated)
        hazards_add(&hazards, stops.spill);
    if (by_other > tolerated)
        hazards_add(&hazards, stops.harm);
    return hazards;
}

static struct forecast summary_of(const struct forecaster *forecaster)
{
    const int count = forecaster->count;
    struct forecast forecast = {.arms = count,
                                .has_range = count == forecaster->arm_count,
                                .hazards = hazards_of(forecaster)};
    double waves[ALL_ARMS], risks[ALL_ARMS];
    for (int i = 0; i < count; i++) {
        waves[i] = forecaster->arms[i].wave;
        risks[i] = forecaster->arms[i].spill_risk;
    }
    forecast.usual_risk = usual_of(forecaster, risks);
    forecast.spill_risk = risks[count - 1];
    sort_ascending(waves, (size_t)count);
    forecast.low = 0.9 * waves[0];
    forecast.median = waves[count / 2];
    forecast.high = 1.05 * waves[count - 1 - count / 40];
    return forecast;
}

static void swap_arms(struct arm *a, struct arm *b)
{
    const struct arm kept = *a;
    *a = *b;
    *b = kept;
}

/* Brings forward the arms that rank 1 in 20, in 5 and in 2 over the opening, and the weakest. */
static bool sample_arms(struct forecaster *forecaster, struct error *error)
{
    const int count = forecaster->arm_count, ranks[] = {count / 20, count / 5, count / 2};
    struct arm *arms = forecaster->arms;
    forecaster->until = OPENING;
    if (!run_arms(forecaster, 0, count, error))
        return false;
    for (int i = 0; i < LONG_ARMS - 1; i++)
        swap_arms(&arms[i], &arms[ranks[i]]);
    for (int i = LONG_ARMS; i < count; i++)
        if (arms[i].number == 0)
            swap_arms(&arms[LONG_ARMS - 1], &arms[i]);
    forecaster->sampled = true;
    return true;
}

bool forecaster_run(struct forecaster *forecaster, const struct plan *plan, enum forecast_care care,
                    struct forecast *forecast, struct error *error)
{
    forecaster->plan = plan;
    forecaster->steps = plan->step_count ? plan->step_count : 1;
    forecaster->strains =
        allocated(reallocarray(forecaster->strains, ALL_ARMS * forecaster->steps, sizeof(float)));
    if (plan_duration(plan) > LONG_PLAN && forecaster->arm_count > FEW_ARMS &&
        !forecaster->sampled && !sample_arms(forecaster, error))
        return false;
    forecaster->until = INFINITY;

    const int wanted[] = {FEW_ARMS, USUAL_ARMS, ALL_ARMS};
    const int most = forecaster->sampled ? LONG_ARMS : forecaster->arm_count;
    const int count = wanted[care] < most ? wanted[care] : most;
    if (!run_arms(forecaster, 0, count, error))
        return false;
    const double strain = forecaster->arms[outliers(forecaster)].strain;
    if (care == FORECAST_ENOUGH && count < most && strain > CLOSE_CALL && strain <= 1 &&
        !run_arms(forecaster, count, most, error))
        return false;
    *forecast = summary_of(forecaster);
    forecast->is_final = forecaster->count == most;
    return true;
}

double forecaster_strain(const struct forecaster *forecaster, size_t step)
{
    double strains[ALL_ARMS];
    for (int i = 0; i < forecaster->count; i++)
        strains[i] = forecaster->arms[i].strains[step];
    const double usual = usual_of(forecaster, strains);
    return strains[forecaster->count - 1] >= GRAVE_STRAIN ? GRAVE_STRAIN : usual;
}
