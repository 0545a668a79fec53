#include "trial/risks.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "trial/predict.h"
#include "trial/simulate.h"

#define FIRST_SEED 0x736c6f77000 /* far from any that a user would pick */

/* Other seeds can be worse than the worst of these, and more so the more that these differ. */
#define OVER_WORST 1.15
#define DEVIATIONS 3.5

#define CLOSE_CALL 0.75 /* of the limit: a bound above this is worth more arms */

/* The weakest, and those that seeds draw. */
enum { USUAL_ARMS = 1 + 20, MOST_ARMS = 1 + 60 };

struct sample {
    const struct risk_survey *survey;
    const struct plan *plan;
    const bool *decisive;
    int arm;
    double *risks; /* for each step */
    double worst;
    size_t moving; /* the last step that moved */
    bool failed;
    struct error error;
};

/* Few seeds draw both a weak servo and a heavy cup, and that arm is the first to stall. */
static void make_weakest(struct settings *settings)
{
    struct sim_settings *sim = &settings->sim;
    const struct grasp *grasp = &settings->rig.grasp;
    const double extra = isnan(sim->centre_extra_mass) ? grasp->extra_mass : sim->centre_extra_mass;
    const double payload = grasp->cup_mass + cup_liquid_mass(&settings->profile.cup) + extra;
    sim->centre_extra_mass = extra + sim->mismatch * payload;
    for (int j = 0; j < JOINTS; j++) {
        settings->rig.robot.servos[j].stall_torque *= 1 - sim->mismatch;
        settings->rig.robot.servos[j].free_speed *= 1 - sim->mismatch;
    }
    sim->mismatch = 0;
}

struct risk_survey *risk_survey_open(const struct settings *settings, int threads,
                                     const atomic_bool *cancel)
{
    struct risk_survey *survey = allocated(calloc(1, sizeof *survey));
    survey->settings = *settings;
    predict_settings(&survey->settings);
    control_setup_init(&survey->setup, &settings->rig, &settings->profile.cup,
                       &survey->settings.control);
    survey->weakest = survey->settings;
    make_weakest(&survey->weakest);
    survey->threads = threads;
    survey->cancel = cancel;
    survey->steps = steps_counted(settings->profile.steps, settings->profile.step_count);
    survey->bounds = allocated(calloc(survey->steps, sizeof *survey->bounds));
    return survey;
}

void risk_survey_close(struct risk_survey *survey)
{
    free(survey->bounds);
    free(survey);
}

static void watch(void *context, struct runner *runner, const struct record *record)
{
    (void)runner;
    struct sample *sample = context;
    const struct profile *profile = &sample->survey->settings.profile;
    if (record->control.moving && plan_step(sample->plan, (size_t)record->control.step))
        sample->moving = (size_t)record->control.step;
    double risk = record->truth.wave / cup_freeboard(&profile->cup);
    sample->worst = greater(sample->worst, risk);
    if (record->stopped) /* by a guard, which a slower step may not trip */
        risk = greater(risk, profile->limits.spill_risk);
    sample->risks[sample->moving] = greater(sample->risks[sample->moving], risk);
}

/* False if no more seeds are needed. */
static bool take_sample(void *samples, int index)
{
    struct sample *sample = (struct sample *)samples + index;
    const struct risk_survey *survey = sample->survey;
    const struct simulation simulation = {.settings = sample->arm == 0 ? &survey->weakest
                                                                       : &survey->settings,
                                          .plan = sample->plan,
                                          .seed = FIRST_SEED + (uint64_t)sample->arm,
                                          .setup = &survey->setup,
                                          .watch = watch,
                                          .context = sample};
    sample->failed = survey->cancel && atomic_load(survey->cancel)
                         ? !FAIL(&sample->error, STATUS_RIG_FAULT, "Planning was cancelled.")
                         : !simulate(&simulation, &(struct outcome){0}, &sample->error);
    for (size_t i = 0; i < survey->steps; i++)
        if (sample->decisive[i] &&
            OVER_WORST * sample->risks[i] > survey->settings.profile.limits.spill_risk)
            return false;
    return !sample->failed;
}

static double bound_of(const struct sample *samples, int count, size_t step)
{
    double worst = 0, mean = 0, variance = 0;
    for (int i = 0; i < count; i++) {
        worst = greater(worst, samples[i].risks[step]);
        mean += samples[i].risks[step] / count;
    }
    for (int i = 0; count >= USUAL_ARMS && i < count; i++)
        variance += square(samples[i].risks[step] - mean) / (count - 1);
    return greater(OVER_WORST * worst, mean + DEVIATIONS * sqrt(variance));
}

static void summarise(struct risk_survey *survey, const struct sample *samples, int count)
{
    survey->worst = 0;
    for (int i = 0; i < count; i++)
        survey->worst = greater(survey->worst, samples[i].worst);
    for (size_t step = 0; step < survey->steps; step++)
        survey->bounds[step] = bound_of(samples, count, step);
}

/* Whether the plan would pass, but with a step so near the limit that luck may have decided. */
static bool is_close_call(const struct risk_survey *survey, const bool *decisive)
{
    double highest = 0;
    for (size_t i = 0; i < survey->steps; i++)
        highest = greater(highest, decisive[i] ? survey->bounds[i] : 0);
    const double limit = survey->settings.profile.limits.spill_risk;
    return highest > CLOSE_CALL * limit && highest <= limit;
}

bool risk_survey_run(struct risk_survey *survey, const struct plan *plan, const bool *decisive,
                     struct error *error)
{
    double *risks = allocated(calloc(MOST_ARMS * survey->steps, sizeof *risks));
    struct sample samples[MOST_ARMS];
    for (int i = 0; i < MOST_ARMS; i++) {
        const int arm = i == 0 ? survey->first_arm : i - (i <= survey->first_arm);
        samples[i] = (struct sample){survey, plan, decisive, arm,
                                     .risks = risks + (size_t)i * survey->steps};
    }
    int count = parallel_for(USUAL_ARMS, survey->threads, take_sample, samples);
    summarise(survey, samples, count);
    if (!samples[count - 1].failed && is_close_call(survey, decisive)) {
        count += parallel_for(MOST_ARMS - count, survey->threads, take_sample, samples + count);
        summarise(survey, samples, count);
    }
    const struct sample *last = &samples[count - 1];
    survey->first_arm = last->arm;
    if (last->failed)
        *error = last->error;
    free(risks);
    return !last->failed;
}
