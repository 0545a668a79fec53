#include "study/tuning/learn.h"

#include <stdlib.h>
#include <string.h>

#include "study/tuning/learn_step.h"
#include "trial/learned.h"

#define POINT_SPACING 0.045 /* about a sixth of a cup's wave, s */
#define BLEND 0.4
#define CLEAR_GAIN 0.95    /* of the first run's wave; a lesser gain may be luck */
#define RATTLE_CAUTION 4.0 /* a joint that crosses its play answers a change least surely */
#define WRIST_CAUTION 0.15 /* the wrist must turn far to move the liquid */
/* What the caution is multiplied by after a worse run, and after a better one: */
#define BACK_OFF 2.0
#define PRESS_ON 0.75

struct learner {
    struct settings *settings;
    struct learn_model model;
    int runs_left;
    double lead; /* of the plan's time over that of an estimate of the wave, s */
    double caution, joint_caution[MAX_JOINTS];
    struct correction best;
    double first_wave, best_wave; /* m */
    double *best_waves;

    /* The run in hand: */
    struct estimator estimators[PITCHES];
    double peaks[PITCHES];
    double *waves;
    size_t filled;
    double last_time, last[WAVE_VALUES];
    bool driven;
};

static void begin_run(struct learner *learner, const struct correction *correction)
{
    struct settings *settings = learner->settings;
    settings->control.tracking.learned = *correction;
    learned_tie(&settings->control.tracking.learned, settings);
    for (int pitch = 0; pitch < PITCHES; pitch++) {
        struct estimator *estimator = memset(&learner->estimators[pitch], 0, sizeof *estimator);
        estimator_configure(estimator, &settings->rig, &settings->profile.payload, true);
        observer_configure(&estimator->observer, &settings->profile.payload, settings->rig.rate,
                           pitch_factor(&settings->profile.limits, pitch));
        learner->peaks[pitch] = 0;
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
    double points = greater(round(plan_duration(plan) / POINT_SPACING) - 3, USE_REACH);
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
    learn_model_init(&learner->model, settings, plan, (size_t)points);
    learner->waves = allocated(calloc(learner->model.wave_count * WAVE_VALUES, sizeof(double)));
    learner->best_waves =
        allocated(calloc(learner->model.wave_count * WAVE_VALUES, sizeof(double)));

    struct robot_frames frames;
    robot_place(&settings->rig.robot, learner->model.samples[0].joints.angle, &frames);
    for (int j = 0; j < JOINTS; j++) {
        bool rattles =
            settings->rig.robot.servos[j].backlash > 0 && fabs(frames.links[j].rotation.z.z) > 0.98;
        learner->joint_caution[j] = rattles ? RATTLE_CAUTION : j < 3 ? 1 : WRIST_CAUTION;
    }
    begin_run(learner, &(struct correction){0});
    learner->lead = lead_of(learner);
    return learner;
}

/* Draws the samples up to `time` from the straight line since the last record. */
static void fill_waves(struct learner *learner, double time, const double values[WAVE_VALUES])
{
    for (; learner->filled < learner->model.wave_count; learner->filled++) {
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
                                    {uses_imu(settings), ALL_JOINTS},
                                    learner->driven,
                                    record->now,
                                    settings->control.tracking.imu_tolerance};
    bool counted = record->phase == PHASE_MOTION || record->phase == PHASE_SETTLE;
    double values[WAVE_VALUES];
    for (int pitch = 0; pitch < PITCHES; pitch++) {
        struct estimate estimate = {0};
        estimator_update(&learner->estimators[pitch], &input, &estimate);
        values[2 * pitch] = estimate.slope.x;
        values[2 * pitch + 1] = estimate.slope.y;
        if (counted)
            learner->peaks[pitch] = greater(learner->peaks[pitch], estimate.wave);
    }
    if (counted)
        fill_waves(learner, record->time + learner->lead, values);
    learner->driven = false;
    for (int j = 0; j < JOINTS; j++)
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
    size_t rows = model->wave_count * WAVE_VALUES;
    for (size_t i = 0; i < model->unknowns; i++) {
        double change = tried->points[i / JOINTS].angle[i % JOINTS] -
                        learner->best.points[i / JOINTS].angle[i % JOINTS];
        for (size_t row = 0; row < rows; row++)
            learner->waves[row] -= change * model->wave_slope[i * rows + row];
    }
    for (size_t row = 0; row < rows; row++)
        learner->best_waves[row] += BLEND * (learner->waves[row] - learner->best_waves[row]);
}

/* A run that was cut short is never the best, whatever its wave. */
static struct learned_run judge_run(struct learner *learner)
{
    struct learned_run run = {0};
    for (int pitch = 0; pitch < PITCHES; pitch++)
        run.wave += learner->peaks[pitch] / PITCHES;
    run.is_best = learner->filled == learner->model.wave_count && run.wave < learner->best_wave;
    if (isinf(learner->first_wave))
        learner->first_wave = run.wave;
    else
        learner->caution *= run.is_best ? PRESS_ON : BACK_OFF;
    if (!run.is_best && learner->filled == learner->model.wave_count)
        blend_waves(learner);
    if (run.is_best) {
        learner->best = learner->settings->control.tracking.learned;
        learner->best_wave = run.wave;
        memcpy(learner->best_waves, learner->waves,
               learner->model.wave_count * WAVE_VALUES * sizeof(double));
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
    struct learn_step step = {&learner->best, learner->best_waves, {0}};
    for (int j = 0; j < JOINTS; j++)
        step.caution[j] = learner->caution * learner->joint_caution[j];
    learn_step(&learner->model, &step, &next);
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
