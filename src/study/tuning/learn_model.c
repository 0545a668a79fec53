#include "study/tuning/learn_model.h"

#include <stdlib.h>
#include <string.h>

#include "model/dynamics.h"
#include "plan/check.h"

#define NUDGE 1e-6 /* rad */

static struct cup_motion cup_at(const struct robot *robot, const struct joint_state *joints,
                                struct robot_frames *frames)
{
    robot_place(robot, joints->angle, frames);
    struct body_motion body = robot_motion(frames, joints);
    return cup_motion_of(&body);
}

/* A bound with no other side counts as used up over its last 100 mm. */
static double use_of_room(double room)
{
    return 1 - lesser(room / 0.1, 1);
}

static double room_in_box(const struct scene *box, struct vec3 point)
{
    struct vec3 above = vec3_sub(point, box->low), below = vec3_sub(box->high, point);
    return lesser(lesser(lesser(above.x, below.x), lesser(above.y, below.y)),
                  lesser(above.z, below.z));
}

/* `before` has the accelerations of one step earlier. */
static void find_use(const struct settings *settings, const struct plan_sample *sample,
                     const struct joint_state *joints, const double before[MAX_JOINTS],
                     double use[USES])
{
    const struct rig *rig = &settings->rig;
    struct robot_frames frames;
    double load[MAX_JOINTS];
    struct cup_motion cup = cup_at(&rig->robot, joints, &frames);
    robot_torques(&rig->robot, &frames, joints, load);
    for (int j = 0; j < JOINTS; j++) {
        const struct link *link = &rig->robot.links[j];
        const struct servo *servo = &rig->robot.servos[j];
        double speed = joints->speed[j], accel = joints->accel[j];
        use[USE_RANGE + j] =
            (2 * joints->angle[j] - link->lower - link->upper) / (link->upper - link->lower);
        use[USE_SPEED + j] = speed / rig->robot.limits.speed[j];
        use[USE_ACCEL + j] = accel / rig->robot.limits.accel[j];
        use[USE_JERK + j] = (accel - before[j]) / (LEARN_STEP * rig->robot.limits.jerk[j]);
        use[USE_TORQUE + j] =
            (fabs(servo_effort(servo, load[j], speed, accel)) / servo->stall_torque +
             fabs(speed) / servo->free_speed) /
            TORQUE_SHARE;
    }
    use[USE_CORRIDOR] = vec3_length(vec3_sub(cup.position, sample->on_path)) / sample->corridor;
    use[USE_HEAVE] = (vec3_dot(specific_force(cup.accel), cup.axis) / GRAVITY - 1) /
                     settings->profile.limits.heave;
    use[USE_TABLE] = use_of_room(lowest_point(rig, &settings->profile.cup, &frames) -
                                 rig->scene.table - rig->scene.clearance);
    use[USE_WORKSPACE] = use_of_room(room_in_box(&rig->scene, cup.position));
}

/* A move's path is the line between its ends. Any other step keeps the room that its plan left. */
static void lay_path(struct plan_sample *first, struct plan_sample *last,
                     const struct step_summary *step, double corridor)
{
    struct vec3 from = first->cup.position, way = vec3_sub(last->cup.position, from);
    bool straight = step && step->kind == STEP_MOVE && step->runs == 1 && vec3_length(way) > 0;
    for (struct plan_sample *sample = first; sample <= last; sample++) {
        double along = vec3_dot(vec3_sub(sample->cup.position, from), way);
        sample->on_path = straight
                              ? vec3_add_scaled(from, way, clamp(along / vec3_dot(way, way), 0, 1))
                              : sample->cup.position;
        double used = step && !straight ? lesser(step->usage.of[LIMIT_CORRIDOR], 0.999) : 0;
        sample->corridor = corridor * (1 - used);
    }
}

static void sample_plan(struct learn_model *model, const struct plan *plan)
{
    const struct settings *settings = model->settings;
    struct plan_cursor cursor;
    plan_cursor_begin(&cursor, plan);
    struct plan_sample *first = model->samples, *end = model->samples + model->steps;
    for (struct plan_sample *sample = first; sample < end; sample++) {
        struct robot_frames frames;
        int step = cursor.step;
        sample->joints = cursor.joints;
        sample->cup = cup_at(&settings->rig.robot, &cursor.joints, &frames);
        plan_cursor_advance(&cursor, plan, &settings->rig, LEARN_STEP);
        if ((cursor.step == step || sample + 2 == end) && sample + 1 < end)
            continue;
        lay_path(first, sample, plan_step(plan, (size_t)step), settings->profile.limits.corridor);
        first = sample + 1;
    }
}

static struct slopes shape_at(const struct learn_model *model, size_t point, double step)
{
    double spacing = correction_spacing(&model->zero);
    return correction_shape(step * LEARN_STEP - (double)point * spacing, spacing);
}

static struct joint_state nudged(struct joint_state joints, int j, struct slopes shape)
{
    joints.angle[j] += NUDGE * shape.value;
    joints.speed[j] += NUDGE * shape.first;
    joints.accel[j] += NUDGE * shape.second;
    return joints;
}

static void find_use_slopes(struct learn_model *model, size_t step)
{
    struct plan_sample *sample = &model->samples[step];
    const double *before = (step ? sample - 1 : sample)->joints.accel;
    find_use(model->settings, sample, &sample->joints, before, sample->use);
    double last = floor((double)step * LEARN_STEP / correction_spacing(&model->zero));
    sample->first_point =
        (size_t)clamp(last + 1 - USE_REACH, 0, (double)(model->zero.count - USE_REACH));
    for (int i = 0; i < USE_REACH * JOINTS; i++) {
        size_t point = sample->first_point + i / JOINTS;
        double earlier[MAX_JOINTS], use[USES];
        memcpy(earlier, before, sizeof earlier);
        earlier[i % JOINTS] += NUDGE * shape_at(model, point, (double)step - 1).second;
        struct joint_state joints =
            nudged(sample->joints, i % JOINTS, shape_at(model, point, (double)step));
        find_use(model->settings, sample, &joints, earlier, use);
        for (int k = 0; k < USES; k++)
            sample->use_slope[k][i] = (float)((use[k] - sample->use[k]) / NUDGE);
    }
}

/* The wave's samples for the plan with one point nudged, or with none for a `joint` of -1. */
static void find_waves(const struct learn_model *model, const struct observer still[PITCHES],
                       size_t point, int joint, double *waves)
{
    struct observer observers[PITCHES];
    memcpy(observers, still, sizeof observers);
    for (size_t step = 0; step < model->wave_count * WAVE_STRIDE; step++) {
        const struct plan_sample *sample =
            &model->samples[step < model->steps ? step : model->steps - 1];
        struct slopes shape = shape_at(model, point, (double)step);
        struct joint_state joints =
            joint >= 0 ? nudged(sample->joints, joint, shape) : sample->joints;
        struct robot_frames frames;
        robot_place(&model->settings->rig.robot, joints.angle, &frames);
        struct body_motion cup = robot_motion(&frames, &joints);
        for (int pitch = 0; pitch < PITCHES; pitch++) {
            observer_feel(&observers[pitch], &model->settings->profile.payload, &cup,
                          (double)step * LEARN_STEP);
            if (step % WAVE_STRIDE)
                continue;
            struct vec3 slope =
                observer_slope(&observers[pitch], &model->settings->profile.payload);
            *waves++ = slope.x;
            *waves++ = slope.y;
        }
    }
}

static void find_wave_slopes(struct learn_model *model)
{
    struct observer still[PITCHES] = {0};
    for (int pitch = 0; pitch < PITCHES; pitch++) {
        observer_configure(&still[pitch], &model->settings->profile.payload, 1 / LEARN_STEP,
                           pitch_factor(&model->settings->profile.limits, pitch));
        observer_reset(&still[pitch]);
    }
    size_t rows = model->wave_count * WAVE_VALUES;
    double *planned = allocated(calloc(rows, sizeof *planned));
    find_waves(model, still, 0, -1, planned);
    for (size_t unknown = 0; unknown < model->unknowns; unknown++) {
        double *column = model->wave_slope + unknown * rows;
        find_waves(model, still, unknown / JOINTS, (int)(unknown % JOINTS), column);
        for (size_t row = 0; row < rows; row++)
            column[row] = (column[row] - planned[row]) / NUDGE;
    }
    free(planned);
}

void learn_model_init(struct learn_model *model, const struct settings *settings,
                      const struct plan *plan, size_t points)
{
    const double after = 0.6; /* of the wave that is weighed once the plan has ended, s */
    double duration = plan_duration(plan);
    *model = (struct learn_model){.settings = settings,
                                  .zero = {.duration = duration, .count = points},
                                  .unknowns = points * JOINTS,
                                  .steps = (size_t)ceil(duration / LEARN_STEP) + 2,
                                  .wave_count =
                                      (size_t)((duration + after) / (LEARN_STEP * WAVE_STRIDE))};
    model->samples = allocated(calloc(model->steps, sizeof *model->samples));
    model->wave_slope =
        allocated(calloc(model->unknowns * model->wave_count * WAVE_VALUES, sizeof(double)));
    sample_plan(model, plan);
    for (size_t step = 0; step < model->steps; step++)
        find_use_slopes(model, step);
    find_wave_slopes(model);
}

bool learn_model_allows(const struct learn_model *model, const struct correction *correction)
{
    struct joint_state before = model->samples[0].joints;
    for (size_t step = 0; step < model->steps; step++) {
        const struct plan_sample *sample = &model->samples[step];
        struct joint_state joints = sample->joints;
        double use[USES];
        correction_add(correction, (double)step * LEARN_STEP, &joints);
        find_use(model->settings, sample, &joints, before.accel, use);
        for (int k = 0; k < USES; k++)
            if (!(fabs(use[k]) <= greater(1, fabs(sample->use[k]) + 1e-6)))
                return false;
        before = joints;
    }
    for (size_t i = 0; i < correction->count; i++)
        for (int j = 0; j < JOINTS; j++)
            if (fabs(correction->points[i].angle[j]) > CORRECTION_MOST)
                return false;
    return true;
}

void learn_model_free(struct learn_model *model)
{
    free(model->samples);
    free(model->wave_slope);
}
