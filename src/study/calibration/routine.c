/* What the arm does for a calibration, and what is kept of it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "math/rotation.h"
#include "study/calibration/calibration.h"

enum { LEGS = 10 };

/*
 * From the ready pose, for the first three joints and the last two, deg. With the middle three
 * parallel, the cup tilts 13 deg at most.
 */
static const double tour[LEGS + 1][5] = {
    {0, 0, 0, 0, 0},    {3, -3, 1, 4, 12},    {6, -1, -3, 2, -12}, {9, 2, -1, -4, 12},
    {12, -1, 3, 9, 3},  {15, 1, -2, -10, -3}, {12, -2, 2, 3, 12},  {9, 1, -1, -2, -12},
    {6, -3, -2, -6, 3}, {3, -1, 2, 9, -6},    {0, 0, 0, 0, 0},
};

static const double LEG_TIME = 1.4;   /* s */
static const double ROCKING = 1.7;    /* Hz: well under the liquid's and a soft arm's resonance */
static const double LIMIT_USED = 0.6; /* share of each joint's limits, and of its room */
static const double LONGEST = 120;    /* s */

static double room_of(const struct rig *rig, int joint)
{
    const struct link *link = &rig->robot.links[joint];
    return LIMIT_USED * lesser(link->upper - rig->ready[joint], rig->ready[joint] - link->lower);
}

static struct step rock(const struct rig *rig, int joint, double amplitude)
{
    const struct joint_limits *limits = &rig->robot.limits;
    double w = 2 * M_PI * ROCKING;
    double most =
        lesser(limits->speed[joint], lesser(limits->accel[joint], limits->jerk[joint] / w) / w) / w;
    return (struct step){.kind = STEP_SINE,
                         .channel = joint,
                         .amplitude =
                             lesser(lesser(amplitude, room_of(rig, joint)), LIMIT_USED * most),
                         .frequency = ROCKING,
                         .duration = 1.8};
}

/* A joint between those of the table follows the second one's column, at another stride. */
static double tour_angle(const struct rig *rig, int joint, int stop)
{
    int from_end = rig->robot.joint_count - joint;
    double degrees = joint < 3       ? tour[stop][joint]
                     : from_end <= 2 ? tour[stop][5 - from_end]
                                     : tour[stop * from_end % LEGS][1];
    return clamp(degrees * DEGREE, -room_of(rig, joint), room_of(rig, joint));
}

static struct step travel(const struct rig *rig, int leg)
{
    const struct joint_limits *limits = &rig->robot.limits;
    struct step step = {.kind = STEP_JOINTS, .relative = true, .duration = LEG_TIME};
    for (int j = 0; j < rig->robot.joint_count; j++) {
        step.angles[j] = tour_angle(rig, j, leg + 1) - tour_angle(rig, j, leg);
        double size = fabs(step.angles[j]);
        double fastest =
            greater(2.5 * size / limits->speed[j], greater(sqrt(10 * size / limits->accel[j]),
                                                           cbrt(100 * size / limits->jerk[j])));
        step.duration = greater(step.duration, fastest / LIMIT_USED);
    }
    return step;
}

/*
 * The tour shows the gyro each joint's axis. All joints move in every leg, as one that stood still
 * would hide a fraction of an encoder step. The quick rockings tell the lever arm from the
 * accelerometer's scale, and the pan tells a leaning base from its bias.
 */
void calibration_routine(struct settings *settings)
{
    const struct rig *rig = &settings->rig;
    const int last = rig->robot.joint_count - 1;
    struct step steps[LEGS + 3] = {{.kind = STEP_DWELL, .duration = 0.3},
                                   rock(rig, last, 4 * DEGREE),
                                   rock(rig, last - 1, 3 * DEGREE)};
    for (int leg = 0; leg < LEGS; leg++)
        steps[3 + leg] = travel(rig, leg);
    struct profile *profile = &settings->profile;
    free(profile->steps);
    profile->steps = memcpy(allocated(malloc(sizeof steps)), steps, sizeof steps);
    profile->step_count = COUNT_OF(steps);
    profile->start = robot_cup_pose(&rig->robot, rig->ready).position;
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
    for (int j = 0; j < MAX_JOINTS; j++)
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
    for (int j = 0; j < MAX_JOINTS; j++)
        smooth_free(&data->joints[j]);
    smooth_free(&data->imu);
}

bool calibration_upright(const struct rig *rig, const double angle[MAX_JOINTS], double *trim,
                         double *lean, struct error *error)
{
    struct robot_frames frames;
    robot_place(&rig->robot, angle, &frames);
    struct vec3 axis = frames.links[rig->robot.joint_count - 1].rotation.z;
    struct vec3 cup = vec3_across(frames.cup.rotation.z, axis), up = vec3_across(VEC3_UP, axis);
    if (vec3_length(cup) < 0.5 || vec3_length(up) < 0.5)
        return FAIL(error, STATUS_BAD_INPUT,
                    "In this pose %s hardly tilts the cup. Hold the arm with that joint's axis "
                    "about level and the cup upright, and try again.",
                    rig->robot.links[rig->robot.joint_count - 1].name);
    *trim = atan2(vec3_dot(vec3_cross(cup, up), axis), vec3_dot(cup, up));
    struct mat3 turn = rotation_from_vector(vec3_scale(axis, *trim));
    *lean = vec3_angle(mat3_apply(turn, frames.cup.rotation.z), VEC3_UP);
    return true;
}
