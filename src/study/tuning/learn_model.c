#include "study/tuning/learn_model.h"

#include <stdlib.h>
#include <string.h>

#define NUDGE 1e-6 /* rad */
#define AFTER 0.6  /* of the wave that is weighed once the plan has ended, s */

static struct vec3 place_of(const struct learn_model *model, const struct plan_sample *sample)
{
    return robot_cup_pose(&model->settings->rig.robot, sample->joints.angle).position;
}

/* A move's path is the line between its ends. Any other step keeps the room that its plan left. */
static void lay_path(const struct learn_model *model, struct plan_sample *first,
                     struct plan_sample *last, const struct step_summary *step)
{
    const struct chord line = {place_of(model, first), place_of(model, last)};
    bool straight = step && step->kind == STEP_MOVE && step->runs == 1;
    double used = step && !straight ? lesser(step->usage.of[LIMIT_CORRIDOR], 0.999) : 0;
    for (struct plan_sample *sample = first; sample <= last; sample++) {
        struct vec3 place = place_of(model, sample);
        sample->path = straight ? line : (struct chord){place, place};
        sample->corridor = model->settings->profile.limits.corridor * (1 - used);
    }
}

static void sample_plan(struct learn_model *model, const struct plan *plan)
{
    struct plan_cursor cursor;
    plan_cursor_begin(&cursor, plan);
    struct plan_sample *first = model->samples, *end = model->samples + model->steps;
    for (struct plan_sample *sample = first; sample < end; sample++) {
        int step = cursor.step;
        sample->joints = cursor.joints;
        plan_cursor_advance(&cursor, plan, LEARN_STEP);
        if ((cursor.step == step || sample + 2 == end) && sample + 1 < end)
            continue;
        lay_path(model, first, sample, plan_step(plan, (size_t)step));
        first = sample + 1;
    }
}

/* The wave's samples for the plan with a correction, as the tick's observer would see them. */
static void find_waves(const struct learn_model *model, const struct observer *still,
                       const struct correction *correction, double *waves)
{
    const struct payload *payload = &model->settings->profile.payload;
    struct observer observers[FREQUENCY_SCALES];
    memcpy(observers, still, sizeof observers);
    for (int step = 0; step < model->rows / WAVE_VALUES * WAVE_STRIDE; step++) {
        struct joint_state joints =
            model->samples[step < model->steps ? step : model->steps - 1].joints;
        correction_add(correction, step * LEARN_STEP, &joints);
        struct robot_frames frames;
        robot_place(&model->settings->rig.robot, joints.angle, &frames);
        struct body_motion cup = robot_motion(&frames, &joints);
        for (int i = 0; i < FREQUENCY_SCALES; i++) {
            observer_feel(&observers[i], payload, &cup, step * LEARN_STEP);
            if (step % WAVE_STRIDE)
                continue;
            struct vec3 slope = observer_slope(&observers[i], payload);
            *waves++ = slope.x;
            *waves++ = slope.y;
        }
    }
}

static void find_wave_slopes(struct learn_model *model)
{
    const struct profile *profile = &model->settings->profile;
    struct observer still[FREQUENCY_SCALES] = {0};
    for (int i = 0; i < FREQUENCY_SCALES; i++) {
        observer_configure(&still[i], &profile->payload, 1 / LEARN_STEP,
                           frequency_scale(profile->limits.spread, i));
        observer_reset(&still[i]);
    }
    double *planned = allocated(calloc(model->rows, sizeof *planned));
    struct correction nudged = model->zero;
    find_waves(model, still, &nudged, planned);
    for (int unknown = 0; unknown < model->unknowns; unknown++) {
        double *column = model->wave_slope + (size_t)unknown * model->rows;
        double *angle = &nudged.points[unknown % nudged.count].angle[unknown / nudged.count];
        *angle = NUDGE;
        find_waves(model, still, &nudged, column);
        *angle = 0;
        for (int row = 0; row < model->rows; row++)
            column[row] = (column[row] - planned[row]) / NUDGE;
    }
    free(planned);
}

void learn_model_init(struct learn_model *model, const struct settings *settings,
                      const struct plan *plan, int points)
{
    double duration = plan_duration(plan);
    *model = (struct learn_model){.settings = settings,
                                  .zero = {.duration = duration, .count = points},
                                  .unknowns = points * settings->rig.robot.joint_count,
                                  .steps = (int)ceil(duration / LEARN_STEP) + 2,
                                  .rows = WAVE_VALUES *
                                          (int)((duration + AFTER) / (LEARN_STEP * WAVE_STRIDE))};
    model->samples = allocated(calloc(model->steps, sizeof *model->samples));
    model->wave_slope = allocated(calloc((size_t)model->unknowns * model->rows, sizeof(double)));
    sample_plan(model, plan);
    find_wave_slopes(model);
}

void learn_model_shift(const struct learn_model *model, const struct correction *from,
                       const struct correction *to, double *waves)
{
    for (int unknown = 0; unknown < model->unknowns; unknown++) {
        size_t point = unknown % model->zero.count, joint = unknown / model->zero.count;
        double change = to->points[point].angle[joint] - from->points[point].angle[joint];
        for (int row = 0; row < model->rows; row++)
            waves[row] += change * model->wave_slope[(size_t)unknown * model->rows + row];
    }
}

void learn_model_free(struct learn_model *model)
{
    free(model->samples);
    free(model->wave_slope);
}
