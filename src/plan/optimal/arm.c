/*
 * The signals at each sample of a curve. Each depends on that instant's joints alone, so its slopes
 * come cheaply from nudging the same models that check the plan.
 */
#include <string.h>

#include "model/dynamics.h"
#include "plan/check.h"
#include "plan/optimal/optimal.h"

static void set_pair(double *signals, struct pair pair)
{
    signals[0] = pair.x;
    signals[1] = pair.y;
}

static void set_torques(const struct rig *rig, const struct robot_frames *frames,
                        const struct joint_state *joints, double signals[SIGNALS])
{
    double load[MAX_JOINTS];
    robot_torques(&rig->robot, frames, joints, load);
    for (int j = 0; j < JOINTS; j++) {
        const struct servo *servo = &rig->robot.servos[j];
        double torque =
            servo_effort(servo, load[j], joints->speed[j], joints->accel[j]) / servo->stall_torque;
        double speed = joints->speed[j] / servo->free_speed;
        set_pair(&signals[SIGNAL_TORQUE + 2 * j], (struct pair){torque + speed, torque - speed});
    }
}

static void place(const struct task *task, double signals[SIGNALS], struct robot_frames *frames)
{
    robot_place(&task->rig->robot, signals + SIGNAL_ANGLE, frames);
    signals[SIGNAL_POSITION] = frames->cup.position.x;
    signals[SIGNAL_POSITION + 1] = frames->cup.position.y;
    signals[SIGNAL_POSITION + 2] = frames->cup.position.z;
    if (isfinite(task->rig->scene.table))
        signals[SIGNAL_LOWEST] = lowest_point(task->rig, task->cup, frames);
}

/* Carries the axes of `liquid` on to this instant. */
static void move(const struct task *task, const struct robot_frames *frames, struct liquid *liquid,
                 double signals[SIGNALS])
{
    struct joint_state joints = joints_of(signals);
    struct body_motion body = robot_motion(frames, &joints);
    struct cup_motion cup = cup_motion_of(&body);
    struct liquid_drive drive = liquid_feel(liquid, &cup);
    signals[SIGNAL_AXIAL] = drive.axial;
    set_pair(&signals[SIGNAL_SIDE], drive.side);
    set_pair(&signals[SIGNAL_TILT_RATE], drive.tilt_rate);
    set_pair(&signals[SIGNAL_TILT_ACCEL], drive.tilt_accel);
    if (!task->rig->exact)
        set_torques(task->rig, frames, &joints, signals);
}

void optimal_arm_values(struct problem *problem)
{
    for (int i = 0; i < problem->per_span; i++)
        problem->blends[i] = curve_blend(&problem->curve, (double)i / problem->per_span);
    struct liquid liquid = problem->task->liquid[0];
    for (int i = 0; i < problem->count; i++) {
        struct sample *sample = &problem->samples[i];
        struct robot_frames frames;
        curve_at(&problem->curve, i / problem->per_span, &problem->blends[i % problem->per_span],
                 sample->value);
        place(problem->task, sample->value, &frames);
        move(problem->task, &frames, &liquid, sample->value);
        sample->axis = liquid.axis;
        sample->across = liquid.across;
    }
}

/* The twist that earlier changes give the liquid's axes is left out: it is a thousandth of these.
 */
static void find_slopes(const struct task *task, struct sample *sample)
{
    const double nudge = 1e-7;
    struct liquid liquid;
    struct robot_frames frames, turned;
    robot_place(&task->rig->robot, sample->value + SIGNAL_ANGLE, &frames);
    memset(sample->by_stretch, 0, sizeof sample->by_stretch);
    for (int input = 0; input < INPUTS; input++) {
        double signals[SIGNALS];
        memcpy(signals, sample->value, sizeof signals);
        signals[input] += nudge;
        int order = input / JOINTS;
        if (order == 0)
            place(task, signals, &turned);
        liquid.axis = sample->axis;
        liquid.across = sample->across;
        move(task, order == 0 ? &turned : &frames, &liquid, signals);
        for (int out = 0; out < OUTPUTS; out++) {
            double change = signals[FIRST_OUTPUT + out] - sample->value[FIRST_OUTPUT + out];
            sample->by_input[input][out] = change * (1 / nudge);
            sample->by_stretch[out] -= order * sample->value[input] * sample->by_input[input][out];
        }
    }
}

void optimal_arm_slopes(struct problem *problem)
{
    for (int i = 0; i < problem->count; i++)
        find_slopes(problem->task, &problem->samples[i]);
}

void optimal_add_slope(const struct problem *problem, int sample, int signal, double weight,
                       double *row)
{
    const struct blend *blend = &problem->blends[sample % problem->per_span];
    const struct sample *at = &problem->samples[sample];
    for (int k = 0; k < SPAN_POINTS; k++) {
        int first = curve_unknown_of(&problem->curve, sample / problem->per_span + k);
        if (first < 0)
            continue;
        if (signal < FIRST_OUTPUT) {
            row[first + signal % JOINTS] += weight * blend->of[signal / JOINTS][k];
            continue;
        }
        for (int order = 0; order < INPUTS / JOINTS; order++)
            for (int j = 0; j < JOINTS; j++)
                row[first + j] += weight * blend->of[order][k] *
                                  at->by_input[order * JOINTS + j][signal - FIRST_OUTPUT];
    }
}
