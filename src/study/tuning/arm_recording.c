#include "study/tuning/arm_recording.h"

#include <stdio.h>
#include <stdlib.h>

#include "settings/csv.h"
#include "sim/soft_arm.h"

#define PHYSICS_STEP 0.00125   /* s */
#define GOAL_SPACING 0.0009    /* a bus carries goals no more often, s */
#define LONGEST_PAUSE 2.0      /* after which a take starts afresh, s */
#define GUIDING 30.0           /* about as fast as a shaft rattles in its play, rad/s */
#define FAR_OUTSIDE 1.0        /* a joint's range, which no difference of zeros explains, rad */
#define NEAR_STOP (4 * DEGREE) /* of a range's end, within which a real stop may lie */

enum { ROWS_MAX = 1000000 };

static struct recorded_row *add_row(struct arm_recording *recording, double time, bool goes_on)
{
    recording->rows = grown(recording->rows, recording->count, sizeof *recording->rows);
    struct recorded_row *row = &recording->rows[recording->count++];
    row->time = time;
    if (goes_on && time > row[-1].time && time - row[-1].time < LONGEST_PAUSE)
        row->in_take = row[-1].in_take + 1;
    return row;
}

struct reading {
    struct arm_recording *recording;
    const struct robot *robot;
    size_t first; /* row of this file */
};

static bool check_angle(const struct link *link, double angle, struct error *error)
{
    return (angle > link->lower - FAR_OUTSIDE && angle < link->upper + FAR_OUTSIDE) ||
           FAIL(error, STATUS_BAD_INPUT,
                "%s is at %.4g rad, far outside its range of %.3g to %.3g rad. Save the angles in "
                "rad, and choose the arm's rig with --rig.",
                link->name, angle, link->lower, link->upper);
}

static bool take_row(void *context, const double *values, struct error *error)
{
    const struct reading *reading = context;
    struct arm_recording *recording = reading->recording;
    const int joints = reading->robot->joint_count;
    bool goes_on = recording->count > reading->first;
    if (goes_on) {
        const struct recorded_row *last = &recording->rows[recording->count - 1];
        if (values[0] <= last->time && values[0] > (last - last->in_take)->time)
            return FAIL(error, STATUS_BAD_INPUT,
                        "t is %.9g s, after a row of %.9g s. It must rise, or start again from "
                        "the beginning for another episode.",
                        values[0], last->time);
    }
    struct recorded_row *row = add_row(recording, values[0], goes_on);
    for (int j = 0; j < joints; j++) {
        row->goal[j] = values[1 + j];
        row->angle[j] = values[1 + joints + j];
        const struct link *link = &reading->robot->links[j];
        if (!check_angle(link, row->goal[j], error) || !check_angle(link, row->angle[j], error))
            return false;
        row->on_stop |=
            lesser(row->angle[j] - link->lower, link->upper - row->angle[j]) < NEAR_STOP;
    }
    return true;
}

bool arm_recording_read(struct arm_recording *recording, const char *path,
                        const struct robot *robot, struct error *error)
{
    const int joints = robot->joint_count;
    char names[2 * MAX_JOINTS][24];
    struct csv_column columns[1 + 2 * MAX_JOINTS] = {{.name = "t|time|timestamp"}};
    for (int i = 0; i < 2 * joints; i++) {
        snprintf(names[i], sizeof names[i], "%s_%d", i < joints ? "goal" : "angle", i % joints + 1);
        columns[1 + i].name = names[i];
    }
    struct reading reading = {recording, robot, recording->count};
    if (!csv_read(&(struct csv_request){path, columns, 1 + 2 * (size_t)joints, ROWS_MAX}, take_row,
                  &reading, error))
        return false;
    for (size_t i = reading.first; i < recording->count; i++)
        if (row_counts(&recording->rows[i], 0))
            return true;
    return FAIL(error, STATUS_BAD_INPUT,
                "%s has too few rows in one run: the first %d only let the simulated arm settle, "
                "and those with a joint at its stop do not count. Check that t is in seconds, or "
                "record for longer.",
                path, SETTLING_ROWS);
}

void arm_recording_add(void *context, const struct record *record)
{
    struct arm_recording *recording = context;
    if (record->goals.torque != TORQUE_DRIVE)
        return;
    struct recorded_row *row = add_row(recording, record->now, recording->count > 0);
    for (int j = 0; j < MAX_JOINTS; j++) {
        const struct joint_reading *reading = &record->sensors.joints[j];
        row->goal[j] = record->goals.joints.angle[j];
        row->angle[j] = reading->fresh || !row->in_take ? reading->angle : NAN;
        row->age[j] = reading->fresh ? record->now - reading->time : 0;
    }
}

bool arm_is_soft(const struct rig *rig, struct error *error)
{
    return !rig->exact || FAIL(error, STATUS_BAD_INPUT,
                               "The joints of rig %s follow their goals exactly, so it has no "
                               "servos to study. Choose a rig with servos, such as --rig so101.",
                               rig->name);
}

/* A second-order observer's correction, for a shaft that is `miss` rad short of its reading. */
static void guide_shaft(struct joint_state *shaft, int joint, double miss, double dt)
{
    const double rate = lesser(GUIDING, 0.3 / dt); /* slower for sparse rows, to stay stable */
    shaft->angle[joint] += M_SQRT2 * rate * dt * miss;
    shaft->speed[joint] += square(rate) * dt * miss;
}

void arm_recording_play(const struct arm_recording *recording, const struct rig *rig, bool guided,
                        struct played_row *played)
{
    struct soft_arm *arm = allocated(malloc(sizeof *arm));
    const struct sim_steps steps = sim_steps_for(rig, PHYSICS_STEP);
    double sent = 0;
    for (size_t i = 0; i < recording->count; i++) {
        const struct recorded_row *row = &recording->rows[i];
        if (!row->in_take) {
            soft_arm_init(arm, rig, row->angle, steps, NULL);
            soft_arm_hold(arm, row->goal);
            sent = 0;
        }
        double time = row->time - (row - row->in_take)->time;
        while ((double)(arm->step + 1) * steps.length <= time)
            soft_arm_step(arm);
        double early = time - (double)arm->step * steps.length;
        for (int j = 0; j < rig->robot.joint_count; j++)
            played[i].angle[j] = soft_arm_encoder(arm, j, row->age[j] - early);
        if (guided && row->in_take && isfinite(row->angle[0]))
            guide_shaft(&arm->shaft, 0, row->angle[0] - played[i].angle[0],
                        row->time - row[-1].time);
        if (time - sent >= GOAL_SPACING)
            soft_arm_send(arm, sent = time, row->goal);
    }
    free(arm);
}

struct joint_miss arm_recording_miss(const struct arm_recording *recording,
                                     const struct played_row *played, int joint, bool held_out)
{
    struct joint_miss miss = {0};
    for (size_t i = 0; i < recording->count; i++) {
        const struct recorded_row *row = &recording->rows[i];
        if (!row_counts(row, joint) || (held_out && !row_is_held_out(row)))
            continue;
        double off = played[i].angle[joint] - row->angle[joint];
        miss.rows++;
        miss.sum += off;
        miss.squares += square(off);
    }
    return miss;
}
