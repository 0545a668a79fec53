/* The waves along a curve, from the liquid model itself. */
#include <string.h>

#include "plan/optimal/optimal.h"

struct liquid_drive optimal_drive(const double signals[SIGNALS])
{
    return (struct liquid_drive){
        .side = {signals[SIGNAL_SIDE], signals[SIGNAL_SIDE + 1]},
        .axial = signals[SIGNAL_AXIAL],
        .tilt_rate = {signals[SIGNAL_TILT_RATE], signals[SIGNAL_TILT_RATE + 1]},
        .tilt_accel = {signals[SIGNAL_TILT_ACCEL], signals[SIGNAL_TILT_ACCEL + 1]}};
}

struct liquid_stepper optimal_stepper(const struct problem *problem, int pitch, double stretch)
{
    const struct task *task = problem->task;
    struct liquid_stepper stepper;
    liquid_stepper_init(&stepper, task->model,
                        problem->curve.duration * (1 + stretch) / problem->count,
                        pitch_factor(&task->limits, pitch));
    return stepper;
}

static void list_parts(const struct liquid *liquid, double parts[LIQUID_PARTS])
{
    memcpy(parts, liquid->height, sizeof liquid->height);
    memcpy(parts + 2 * SHAPES, liquid->flow, sizeof liquid->flow);
}

/* Runs one liquid along the curve, as if it took longer by the small share `stretch`. */
static void run(const struct problem *problem, int pitch, double stretch, double *walls,
                double left[LIQUID_PARTS], struct liquid *history)
{
    struct liquid liquid = problem->task->liquid[pitch];
    struct liquid_stepper stepper = optimal_stepper(problem, pitch, stretch);
    for (int i = 0; i < problem->count; i++) {
        const struct sample *sample = &problem->samples[i];
        double signals[SIGNALS];
        for (int out = 0; out < OUTPUTS; out++)
            signals[FIRST_OUTPUT + out] =
                sample->value[FIRST_OUTPUT + out] + stretch * sample->by_stretch[out];
        if (history)
            history[i] = liquid;
        struct liquid_drive drive = optimal_drive(signals);
        struct liquid_wall wall = liquid_advance(&liquid, problem->task->model, &stepper, &drive);
        double parts[] = {wall.ring, wall.slope.x, wall.slope.y, wall.saddle.x, wall.saddle.y};
        memcpy(walls + i * WALL_PARTS, parts, sizeof parts);
    }
    list_parts(&liquid, left);
    for (int i = 0; i < LIQUID_PARTS; i++)
        left[i] += problem->bias[pitch][i];
}

void optimal_liquid_values(struct problem *problem)
{
    for (int pitch = 0; pitch < PITCHES; pitch++)
        run(problem, pitch, 0, problem->walls[pitch].value, problem->left[pitch].value, NULL);
}

void optimal_liquid_stretch(struct problem *problem, int pitch, struct liquid *history)
{
    const double stretch = 1e-7;
    struct affine *walls = &problem->walls[pitch], *left = &problem->left[pitch];
    run(problem, pitch, stretch, walls->by_stretch, left->by_stretch, history);
    for (int i = 0; i < problem->count * WALL_PARTS; i++)
        walls->by_stretch[i] = (walls->by_stretch[i] - walls->value[i]) * (1 / stretch);
    for (int i = 0; i < LIQUID_PARTS; i++)
        left->by_stretch[i] = (left->by_stretch[i] - left->value[i]) * (1 / stretch);
}

void optimal_liquid_correct(struct problem *problem, const struct liquid checked[PITCHES])
{
    for (int pitch = 0; pitch < PITCHES; pitch++) {
        double parts[LIQUID_PARTS], *left = problem->left[pitch].value;
        list_parts(&checked[pitch], parts);
        for (int i = 0; i < LIQUID_PARTS; i++) {
            problem->bias[pitch][i] += parts[i] - left[i];
            left[i] = parts[i];
        }
    }
}
