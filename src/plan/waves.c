#include "plan/waves.h"

#include <string.h>

#include "plan/check.h"

static void steppers_init(struct liquid_stepper steppers[PITCHES], const struct task *task,
                          double dt)
{
    for (int p = 0; p < PITCHES; p++)
        liquid_stepper_init(&steppers[p], task->model, dt, pitch_factor(&task->limits, p));
}

static struct liquid_drive feel(struct liquid *liquid, const struct cup_motion *cup, double *heave)
{
    struct liquid_drive drive = liquid_feel(liquid, cup);
    *heave = greater(fabs(drive.axial / GRAVITY - 1), *heave);
    /* Outside the model's range the waves would grow without bound, and hide every later step's. */
    drive.axial = greater(drive.axial, LIQUID_LEAST_FORCE * GRAVITY);
    return drive;
}

/* A drive stands for the step centred on it, so those at the two ends count for half. */
static void push_for(struct waves *waves, struct vec3 axis, double time)
{
    struct liquid_stepper frozen = {.dt = time};
    for (int n = 0; n < SHAPES; n++)
        frozen.keep[n] = 1;
    struct liquid_drive drive =
        feel(waves->liquid, &(struct cup_motion){.axis = axis}, &waves->heave);
    for (int p = 0; p < PITCHES; p++) {
        liquid_step(&waves->liquid[p], waves->task->model, &frozen, &drive);
        waves->liquid[p].axis = waves->liquid[0].axis;
        waves->liquid[p].across = waves->liquid[0].across;
    }
}

void waves_begin(struct waves *waves, const struct task *task, struct liquid liquid[PITCHES],
                 struct vec3 axis, double dt)
{
    *waves = (struct waves){.task = task, .liquid = liquid};
    steppers_init(waves->steppers, task, dt);
    push_for(waves, axis, -dt / 2);
}

double waves_step(struct waves *waves, const struct cup_motion *cup)
{
    struct liquid_drive drive = feel(waves->liquid, cup, &waves->heave);
    double wave = 0;
    for (int p = 0; p < PITCHES; p++)
        wave = greater(
            wave, liquid_step(&waves->liquid[p], waves->task->model, &waves->steppers[p], &drive));
    return wave;
}

void waves_end(struct waves *waves, struct vec3 axis)
{
    push_for(waves, axis, waves->steppers[0].dt / 2);
}

double waves_fine_step(const struct task *task)
{
    const double longest = 0.0025 /* s */, turn = 0.07 /* of the first mode, rad */;
    return task->cup ? lesser(longest, turn / liquid_frequency(task->model, 0)) : longest;
}

static double stand(const struct task *task, struct liquid liquid[PITCHES], struct vec3 axis,
                    double duration, double dt)
{
    struct waves waves;
    long steps = lround(ceil(duration / dt));
    waves_begin(&waves, task, liquid, axis, duration / (double)steps);
    double highest = 0;
    for (long i = 0; i < steps; i++)
        highest = greater(highest, waves_step(&waves, &(struct cup_motion){.axis = axis}));
    waves_end(&waves, axis);
    return highest;
}

double waves_left(const struct task *task, const struct liquid liquid[PITCHES], struct vec3 axis,
                  double dt)
{
    struct liquid copy[PITCHES];
    memcpy(copy, liquid, sizeof copy);
    return stand(task, copy, axis, RESIDUAL_WINDOW, dt);
}

void waves_wait(struct task *task, struct vec3 axis, double duration)
{
    /* In an upright cup the motion is free, which one step of any length gives exactly. */
    if (vec3_angle(axis, VEC3_UP) < UPRIGHT_ENOUGH)
        stand(task, task->liquid, VEC3_UP, duration, duration);
    else
        stand(task, task->liquid, axis, duration, waves_fine_step(task));
}

void waves_settle(struct task *task, struct vec3 axis)
{
    struct liquid liquid = liquid_at_rest();
    struct liquid_drive drive = feel(&liquid, &(struct cup_motion){.axis = axis}, &(double){0});
    liquid_settle(&liquid, task->model, &drive);
    for (int p = 0; p < PITCHES; p++)
        task->liquid[p] = liquid;
}

double waves_of_tilt(const struct task *task, double tilt)
{
    return task->cup->radius * sin(lesser(tilt, M_PI / 2)) / greater(cos(tilt), LIQUID_LEAST_FORCE);
}
