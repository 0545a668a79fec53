#include "study/tuning/servo_log.h"

#include <stdlib.h>

#include "model/dynamics.h"

#define SHORTEST 1.5    /* s */
#define SMOOTHING 0.006 /* s */
#define LEAST_SPEED 0.1 /* rad/s */
#define EDGE 0.06       /* left out at each end, where the smoothing has too little, s */

void servo_log_add(void *context, const struct record *record)
{
    struct servo_log *log = context;
    if (record->goals.torque != TORQUE_DRIVE ||
        (log->count && record->now - log->ticks[0].now > SERVO_LOG_LONGEST))
        return;
    if (log->count == log->capacity) {
        log->capacity = 2 * log->capacity + 1024;
        log->ticks = allocated(realloc(log->ticks, log->capacity * sizeof *log->ticks));
    }
    struct servo_tick *tick = &log->ticks[log->count++];
    tick->now = record->now;
    for (int j = 0; j < JOINTS; j++) {
        const struct joint_reading *reading = &record->sensors.joints[j];
        tick->goal[j] = record->goals.joints.angle[j];
        tick->time[j] = reading->fresh ? reading->time : NAN;
        tick->angle[j] = reading->angle;
    }
}

/* What each shaft meets, other than its own inertia. */
static void find_loads(const struct robot *robot, const struct robot_frames *frames,
                       const struct joint_state *joints, double inertia[MAX_JOINTS],
                       double load[MAX_JOINTS])
{
    struct joint_matrix mass;
    robot_inertia(robot, frames, &mass);
    robot_torques(robot, frames, joints, load);
    for (int j = 0; j < JOINTS; j++) {
        inertia[j] = mass.at[j][j];
        load[j] -= inertia[j] * joints->accel[j];
    }
}

static void set_step(struct servo_log *log, size_t step, const struct robot *stated,
                     const struct robot *heavier, const struct joint_state *joints)
{
    struct robot_frames frames;
    double inertia[2][MAX_JOINTS], load[2][MAX_JOINTS];
    robot_place(stated, joints->angle, &frames);
    find_loads(stated, &frames, joints, inertia[0], load[0]);
    find_loads(heavier, &frames, joints, inertia[1], load[1]);
    for (int j = 0; j < JOINTS; j++)
        log->shafts[j][step] = (struct shaft_step){joints->angle[j],
                                                   joints->speed[j],
                                                   {inertia[0][j], inertia[1][j] - inertia[0][j]},
                                                   {load[0][j], load[1][j] - load[0][j]}};
}

static struct smooth_series series_of(const struct servo_log *log, int j)
{
    struct smooth_series series = {.longest_gap = 1};
    for (const struct servo_tick *tick = log->ticks; tick < log->ticks + log->count; tick++)
        if (!isnan(tick->time[j]))
            smooth_add(&series, tick->time[j], (double[SMOOTH_CHANNELS]){tick->angle[j]});
    return series;
}

bool servo_log_finish(struct servo_log *log, const struct rig *rig, const struct payload *payload)
{
    if (log->count == 0 || !(log->ticks[log->count - 1].now - log->ticks[0].now >= SHORTEST))
        return false;
    struct rig heavier = *rig;
    heavier.grasp.extra_mass += 1;
    rig_hold(&heavier, payload, true);
    log->start = log->ticks[0].now + EDGE;
    log->steps = (size_t)((log->ticks[log->count - 1].now - EDGE - log->start) / SERVO_LOG_STEP);

    struct robot_frames frames;
    robot_place(&rig->robot, log->ticks[0].angle, &frames);
    struct smooth_series series[MAX_JOINTS];
    struct joint_state joints = {0};
    for (int j = 0; j < JOINTS; j++) {
        series[j] = series_of(log, j);
        log->upright |= (unsigned)(fabs(frames.links[j].rotation.z.z) > 0.98) << j;
        joints.angle[j] = log->ticks[0].angle[j];
        log->shafts[j] = allocated(calloc(log->steps, sizeof *log->shafts[j]));
    }
    double width = greater(SMOOTHING, 0.5 / rig->rate);
    for (size_t step = 0; step < log->steps; step++) {
        for (int j = 0; j < JOINTS; j++) {
            struct smoothed at;
            if (!smooth_at(&series[j], log->start + (double)step * SERVO_LOG_STEP, width, &at))
                at = (struct smoothed){.value = {joints.angle[j]}};
            joints.angle[j] = at.value[0];
            joints.speed[j] = at.rate[0];
            joints.accel[j] = at.accel[0];
        }
        set_step(log, step, &rig->robot, &heavier.robot, &joints);
    }
    for (int j = 0; j < JOINTS; j++)
        smooth_free(&series[j]);
    return true;
}

bool servo_log_moves(const struct servo_log *log, int joint, size_t step)
{
    const size_t reach = 8; /* steps each way */
    const struct shaft_step *shafts = log->shafts[joint];
    return step >= reach && step + reach < log->steps &&
           fabs(shafts[step + reach].angle - shafts[step - reach].angle) >
               LEAST_SPEED * 2 * (double)reach * SERVO_LOG_STEP;
}

void servo_log_free(struct servo_log *log)
{
    free(log->ticks);
    for (int j = 0; j < JOINTS; j++)
        free(log->shafts[j]);
    *log = (struct servo_log){0};
}
