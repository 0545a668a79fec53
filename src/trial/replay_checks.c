#include "trial/replay_checks.h"

#include <string.h>

/* Each is well past real use. */
#define LEAST_RATE 1.0     /* Hz */
#define MOST_RATE 2000.0   /* Hz */
#define SHORTEST_STEP 1e-4 /* of the observer, s */
#define LATEST 1e10        /* on any clock, s: later, a step would be lost in rounding */

static bool within(double value, double least, double most)
{
    return value >= least && value <= most;
}

static bool is_time(double time)
{
    return !isfinite(time) || fabs(time) <= LATEST;
}

static bool history_is_sound(const struct feedforward *past)
{
    const double last = past->length - 1.0;
    return within(past->length, 2, FEEDFORWARD_HISTORY) && within(past->newest, 0, last) &&
           within(past->bending, 0, past->preview) &&
           within((double)past->preview + past->bending, 0, last) &&
           within(floor(past->lag) + 1, 1, last);
}

static bool controller_exists(int row)
{
    int rows = 0;
    while (controllers[rows].name)
        rows++;
    return row >= 0 && row < rows;
}

static bool setup_is_sound(const struct control_setup *setup)
{
    const struct tracking_settings *tracking = &setup->settings.tracking;
    for (int j = 0; j < JOINTS; j++)
        if (!within(setup->rig.robot.servos[j].delay, 0, 10))
            return false;
    return within(setup->rig.rate, LEAST_RATE, MOST_RATE) &&
           within(setup->rig.imu.delay, -10, 10) && within(tracking->crossing, 0, 10) &&
           memchr(tracking->controller, '\0', NAME_SIZE) &&
           tracking->learned.count <= CORRECTION_POINTS;
}

bool state_is_sound(const struct control *control)
{
    const struct tracking *tracking = &control->tracking;
    const struct observer *observer = &tracking->estimator.observer;
    return control->telemetry.state == STATE_HOLDING && control->reference.source == SOURCE_REST &&
           control->telemetry.fault.cause == FAULT_NONE && setup_is_sound(&control->setup) &&
           controller_exists(tracking->controller) && history_is_sound(&tracking->feedforward) &&
           within(observer->stepper.dt, SHORTEST_STEP, 1) && is_time(observer->time);
}

bool record_is_sound(const struct record *record)
{
    bool sound = fabs(record->now) <= LATEST;
    for (int i = 0; i < record->sensors.imu_count; i++)
        sound = sound && is_time(record->sensors.imu[i].time);
    for (int i = 0; i < record->command_count; i++)
        sound = sound && within(record->commands[i].cause, 0, FAULT_CAUSES - 1);
    return sound;
}
