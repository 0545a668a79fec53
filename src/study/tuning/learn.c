#include "study/tuning/learn.h"

#include <stdlib.h>
#include <string.h>

#include "study/tuning/learn_model.h"
#include "trial/learned.h"

#define POINT_SPACING 0.045 /* about a sixth of a cup's wave, s */
#define BLEND 0.4           /* of a worse run's news, that is believed */
#define CLEAR_GAIN 0.95     /* of the first run's wave; a lesser gain may be luck */
/* What the caution is multiplied by after a worse run, and after a better one: */
#define BACK_OFF 2.0
#define PRESS_ON 0.75

struct learner {
    struct settings *settings;
    struct learn_model model;
    int runs_left;
    double lead; /* of the plan's time over that of an estimate of the wave, s */
    double caution;
    struct correction best;
    double first_wave, best_wave; /* m */
    double *best_waves;

    /* The run in hand: */
    struct estimator estimators[FREQUENCY_SCALES];
    double peaks[FREQUENCY_SCALES];
    double *waves;
    int filled; /* samples */
    double last_time, last[WAVE_VALUES];
    bool driven;
};

static void begin_run(struct learner *learner, const struct correction *correction)
{
    struct settings *settings = learner->settings;
    settings->control.tracking.learned = *correction;
    learned_tie(&settings->control.tracking.learned, settings);
    for (int scale = 0; scale < FREQUENCY_SCALES; scale++) {
        struct estimator *estimator = memset(&learner->estimators[scale], 0, sizeof *estimator);
        estimator_configure(estimator, &settings->rig, &settings->profile.payload, true);
        observer_configure(&estimator->observer, &settings->profile.payload, settings->rig.rate,
                           frequency_scale(settings->profile.limits.spread, scale));
        learner->peaks[scale] = 0;
    }
    learner->filled = 0;
    learner->last_time = -1;
    learner->driven = false;
}

static bool uses_imu(const struct settings *settings)
{
    return settings->rig.imu.fitted && settings->control.guards.trust_imu;
}

static double lead_of(const struct learner *learner)
{
    const struct settings *settings = learner->settings;
    const struct tracking_settings *tracking = &settings->control.tracking;
    struct feedforward feedforward;
    feedforward_start(&feedforward, &settings->rig, tracking->feedforward, settings->rig.ready);
    double seen_late =
        uses_imu(settings) ? settings->rig.imu.delay : learner->estimators[0].joints.lag;
    return (1 - feedforward.lag) * feedforward.period - seen_late;
}

struct learner *learner_open(struct settings *settings, const struct plan *plan, int runs,
                             struct error *error)
{
    double points = greater(round(plan_duration(plan) / POINT_SPACING) - 3, CORRECTION_REACH);
    if (points > CORRECTION_POINTS) {
        error_set(
            error, STATUS_BAD_INPUT,
            "%s takes %.1f s, but at most %.1f s can be learned. Split it into shorter profiles.",
            settings->profile.name, plan_duration(plan), (CORRECTION_POINTS + 3) * POINT_SPACING);
        return NULL;
    }
    struct learner *learner = allocated(calloc(1, sizeof *learner));
    learner->settings = settings;
    learner->runs_left = runs;
    learner->caution = 1;
    learner->first_wave = learner->best_wave = INFINITY;
    learn_model_init(&learner->model, settings, plan, (int)points);
    learner->waves = allocated(calloc(learner->model.rows, sizeof(double)));
    learner->best_waves = allocated(calloc(learner->model.rows, sizeof(double)));
    begin_run(learner, &(struct correction){0});
    learner->lead = lead_of(learner);
    return learner;
}

/* Draws the samples up to `time` from the straight line since the last record. */
static void fill_waves(struct learner *learner, double time, const double values[WAVE_VALUES])
{
    for (; learner->filled * WAVE_VALUES < learner->model.rows; learner->filled++) {
        double at = (double)learner->filled * LEARN_STEP * WAVE_STRIDE;
        if (at > time)
            break;
        double share = (at - learner->last_time) / (time - learner->last_time);
        for (int i = 0; i < WAVE_VALUES; i++)
            learner->waves[learner->filled * WAVE_VALUES + i] =
                learner->last[i] + share * (values[i] - learner->last[i]);
    }
    learner->last_time = time;
    memcpy(learner->last, values, sizeof learner->last);
}

void learner_watch(void *context, const struct record *record)
{
    struct learner *learner = context;
    const struct settings *settings = learner->settings;
    struct estimator_input input = {&settings->rig,
                                    &settings->profile.payload,
                                    &record->sensors,
                                    {uses_imu(settings), robot_all_joints(&settings->rig.robot)},
                                    learner->driven,
                                    record->now,
                                    settings->control.tracking.imu_tolerance};
    bool counted = record->phase == PHASE_MOTION || record->phase == PHASE_SETTLE;
    double values[WAVE_VALUES];
    for (int scale = 0; scale < FREQUENCY_SCALES; scale++) {
        struct estimate estimate = {0};
        estimator_update(&learner->estimators[scale], &input, &estimate);
        values[2 * scale] = estimate.slope.x;
        values[2 * scale + 1] = estimate.slope.y;
        if (counted)
            learner->peaks[scale] = greater(learner->peaks[scale], estimate.wave);
    }
    if (counted)
        fill_waves(learner, record->time + learner->lead, values);
    learner->driven = false;
    for (int j = 0; j < settings->rig.robot.joint_count; j++)
        learner->driven = learner->driven || record->goals.joints.speed[j] != 0;
}

/*
 * No two runs are quite alike, so the best one was partly luck. A worse one, less what its change
 * should have done, is another look at the wave that the best correction leaves.
 */
static void blend_waves(struct learner *learner)
{
    const struct learn_model *model = &learner->model;
    const struct correction *tried = &learner->settings->control.tracking.learned;
    learn_model_shift(model, tried, &learner->best, learner->waves);
    for (int row = 0; row < model->rows; row++)
        learner->best_waves[row] += BLEND * (learner->waves[row] - learner->best_waves[row]);
}

/* A run that was cut short is never the best, whatever its wave. */
static struct learned_run judge_run(struct learner *learner)
{
    const bool whole = learner->filled * WAVE_VALUES == learner->model.rows;
    struct learned_run run = {0};
    for (int scale = 0; scale < FREQUENCY_SCALES; scale++)
        run.wave += learner->peaks[scale] / FREQUENCY_SCALES;
    run.is_best = whole && run.wave < learner->best_wave;
    if (isinf(learner->first_wave))
        learner->first_wave = run.wave;
    else
        learner->caution *= run.is_best ? PRESS_ON : BACK_OFF;
    if (!run.is_best && whole)
        blend_waves(learner);
    if (run.is_best) {
        learner->best = learner->settings->control.tracking.learned;
        learner->best_wave = run.wave;
        memcpy(learner->best_waves, learner->waves, learner->model.rows * sizeof(double));
    }
    return run;
}

bool learner_take_best(struct learner *learner)
{
    bool gained = learner->best_wave < CLEAR_GAIN * learner->first_wave;
    begin_run(learner, gained ? &learner->best : &(struct correction){0});
    return gained;
}

struct learned_run learner_end_run(struct learner *learner)
{
    struct learned_run run = judge_run(learner);
    if (--learner->runs_left == 1)
        learner_take_best(learner);
    if (learner->runs_left <= 1)
        return run;
    struct correction next;
    learn_step(&learner->model, &learner->best, learner->best_waves, learner->caution, &next);
    begin_run(learner, &next);
    return run;
}

void learner_close(struct learner *learner)
{
    learn_model_free(&learner->model);
    free(learner->waves);
    free(learner->best_waves);
    free(learner);
}
