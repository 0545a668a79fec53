/* What the arm does for a calibration, and what is kept of it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "math/rotation.h"
#include "run/calibration.h"

/* The rockings, Hz. All are well under the liquid's and a soft arm's resonance. */
static const double SLOW = 0.6, MIDDLING = 1, QUICK = 1.7;

static const double LIMIT_USED = 0.6; /* share of each joint's limits, and of its room */
static const double PAN_TIME = 3;  /* s; any quicker, and the play in its gear shakes the liquid */
static const double LONGEST = 120; /* s */

static double room_of(const struct rig *rig, int joint)
{
    const struct link *link = &rig->arm.links[joint];
    return LIMIT_USED * lesser(link->upper - rig->ready[joint], rig->ready[joint] - link->lower);
}

static struct step rock(const struct rig *rig, int joint, double amplitude, double frequency)
{
    const struct joint_limits *limits = &rig->limits;
    double w = 2 * M_PI * frequency;
    double most =
        lesser(limits->speed[joint], lesser(limits->accel[joint], limits->jerk[joint] / w) / w) / w;
    return (struct step){.kind = STEP_SINE,
                         .channel = joint,
                         .amplitude =
                             lesser(lesser(amplitude, room_of(rig, joint)), LIMIT_USED * most),
                         .frequency = frequency,
                         .duration = 1.2 + 1 / frequency};
}

static struct step pan(const struct rig *rig, double angle)
{
    const struct joint_limits *limits = &rig->limits;
    double size = fabs(angle);
    double fastest =
        greater(2.5 * size / limits->speed[0],
                greater(sqrt(10 * size / limits->accel[0]), cbrt(100 * size / limits->jerk[0])));
    return (struct step){.kind = STEP_JOINTS,
                         .relative = true,
                         .angles = {angle},
                         .duration = greater(PAN_TIME, fastest / LIMIT_USED)};
}

/*
 * The gyro sees each joint's axis in turn. Two frequencies tell the lever arm from the
 * accelerometer's scale, and the pan tells a leaning base from its bias.
 */
void calibration_routine(struct settings *settings)
{
    const struct rig *rig = &settings->rig;
    double turn = lesser(20 * DEGREE, room_of(rig, 0));
    const struct step steps[] = {
        {.kind = STEP_DWELL, .duration = 0.3},
        rock(rig, 4, 12 * DEGREE, SLOW),
        rock(rig, 3, 12 * DEGREE, SLOW),
        rock(rig, 2, 3 * DEGREE, MIDDLING),
        rock(rig, 1, 3 * DEGREE, MIDDLING),
        rock(rig, 4, 4 * DEGREE, QUICK),
        rock(rig, 3, 3 * DEGREE, QUICK),
        pan(rig, turn),
        pan(rig, -turn),
    };
    struct profile *profile = &settings->profile;
    free(profile->steps);
    profile->steps = memcpy(allocated(malloc(sizeof steps)), steps, sizeof steps);
    profile->step_count = COUNT_OF(steps);
    profile->start = arm_cup_pose(&rig->arm, rig->ready).position;
    snprintf(profile->name, sizeof profile->name, "calibrate");
    settings->control.guards.trust_imu = false; /* it may be any way round */
}

static void add(struct smooth_series *series, double time, const double values[SMOOTH_CHANNELS])
{
    series->longest_gap = 0.08; /* s: more than a tick at the lowest rate */
    if (!series->count || time - series->start < LONGEST)
        smooth_add(series, time, values);
}

void calibration_add(struct calibration_data *data, const struct sensors *sensors)
{
    for (int j = 0; j < JOINTS; j++)
        if (sensors->joints[j].fresh)
            add(&data->joints[j], sensors->joints[j].time,
                (double[SMOOTH_CHANNELS]){sensors->joints[j].angle});
    for (const struct imu_sample *s = sensors->imu; s < sensors->imu + sensors->imu_count; s++)
        if (vec3_length(s->gyro) > 0) /* exactly zero is firmware hiding the bias */
            add(&data->imu, s->time,
                (double[]){s->gyro.x, s->gyro.y, s->gyro.z, s->accel.x, s->accel.y, s->accel.z});
}

void calibration_free(struct calibration_data *data)
{
    for (int j = 0; j < JOINTS; j++)
        smooth_free(&data->joints[j]);
    smooth_free(&data->imu);
}

bool calibration_upright(const struct rig *rig, const double angle[JOINTS], double *trim,
                         double *lean, struct error *error)
{
    struct arm_frames frames;
    arm_place(&rig->arm, angle, &frames);
    struct vec3 axis = frames.links[JOINTS - 1].rotation.z;
    struct vec3 cup = vec3_across(frames.cup.rotation.z, axis), up = vec3_across(VEC3_UP, axis);
    if (vec3_length(cup) < 0.5 || vec3_length(up) < 0.5)
        return FAIL(error, STATUS_BAD_INPUT,
                    "In this pose %s hardly tilts the cup. Hold the arm with that joint's axis "
                    "about level and the cup upright, and try again.",
                    rig->arm.links[JOINTS - 1].name);
    *trim = atan2(vec3_dot(vec3_cross(cup, up), axis), vec3_dot(cup, up));
    struct mat3 turn = rotation_from_vector(vec3_scale(axis, *trim));
    *lean = vec3_angle(mat3_apply(turn, frames.cup.rotation.z), VEC3_UP);
    return true;
}
