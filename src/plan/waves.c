#include "plan/waves.h"

#include <string.h>

#include "plan/check.h"

#define UPRIGHT 1e-7 /* rad */

static void steppers_init(struct liquid_stepper steppers[PITCHES], const struct task *task,
                          double dt)
{
    for (int p = 0; p < PITCHES; p++)
        liquid_stepper_init(&steppers[p], task->model, dt, pitch_factor(&task->limits, p));
}

/* Free motion, which is exact for any time, forward or back. */
static void ring(const struct task *task, struct liquid liquid[PITCHES], double time)
{
    struct liquid_stepper steppers[PITCHES];
    steppers_init(steppers, task, time);
    for (int p = 0; p < PITCHES; p++)
        liquid_step(&liquid[p], task->model, &steppers[p],
                    &(struct liquid_drive){.axial = GRAVITY});
}

void waves_begin(struct waves *waves, const struct task *task, struct liquid liquid[PITCHES],
                 double dt)
{
    *waves = (struct waves){.task = task, .liquid = liquid};
    steppers_init(waves->steppers, task, dt);
    ring(task, liquid, dt / 2);
}

double waves_step(struct waves *waves, const struct cup_motion *cup)
{
    struct liquid_drive drive = liquid_feel(&waves->liquid[0], cup);
    waves->heave = greater(fabs(drive.axial / GRAVITY - 1), waves->heave);
    /* Outside the model's range the waves would grow without bound, and hide every later step's. */
    drive.axial = greater(drive.axial, LIQUID_LEAST_FORCE * GRAVITY);
    double wave = 0;
    for (int p = 0; p < PITCHES; p++)
        wave = greater(
            wave, liquid_step(&waves->liquid[p], waves->task->model, &waves->steppers[p], &drive));
    return wave;
}

void waves_end(struct waves *waves)
{
    ring(waves->task, waves->liquid, -waves->steppers[0].dt / 2);
    for (int p = 1; p < PITCHES; p++) {
        waves->liquid[p].axis = waves->liquid[0].axis;
        waves->liquid[p].across = waves->liquid[0].across;
    }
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
    waves_begin(&waves, task, liquid, duration / (double)steps);
    double highest = 0;
    for (long i = 0; i < steps; i++)
        highest = greater(highest, waves_step(&waves, &(struct cup_motion){.axis = axis}));
    waves_end(&waves);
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
    if (vec3_angle(axis, VEC3_UP) < UPRIGHT)
        ring(task, task->liquid, duration);
    else
        stand(task, task->liquid, axis, duration, waves_fine_step(task));
}

void waves_settle(struct task *task, struct vec3 axis)
{
    struct liquid liquid = liquid_at_rest();
    struct liquid_drive drive = liquid_feel(&liquid, &(struct cup_motion){.axis = axis});
    double axial = greater(drive.axial, LIQUID_LEAST_FORCE * GRAVITY);
    for (int n = 0; n < SLOSH_MODES; n++) {
        double response = -task->model->gain[n] / (task->model->stiffness[n] * axial);
        liquid.height[n] = (struct pair){response * drive.side.x, response * drive.side.y};
    }
    for (int p = 0; p < PITCHES; p++)
        task->liquid[p] = liquid;
}

double waves_of_tilt(const struct task *task, double tilt)
{
    return task->cup->radius * sin(lesser(tilt, M_PI / 2)) / greater(cos(tilt), LIQUID_LEAST_FORCE);
}
