#include "control/tracking.h"

#include <string.h>

#define SAG_MOST 0.35            /* rad */
#define HALF_GIVE (0.2 * DEGREE) /* play at which a joint gives up half its stiffness */
#define GIVE_DELAY 0.025 /* of the goals, from which the give fades, to none at twice this, s */
#define GYRO_MEMORY 0.6  /* s */
#define GIVE_REACH 0.14  /* of error, beyond which the joint has its full stiffness, rad */

/* Starts the feed-forward afresh at rest; the sag takes up the change, so the goals stay. */
static void rest_at(struct tracking *tracking, const struct tracking_model *model,
                    const double angle[MAX_JOINTS])
{
    struct tracking_report *report = &tracking->report;
    double offset[MAX_JOINTS];
    feedforward_start(&tracking->feedforward, model->rig, model->settings->feedforward,
                      model->settings->crossing, angle);
    feedforward_offsets(&tracking->feedforward, model->rig, offset);
    for (int j = 0; j < JOINTS; j++) {
        report->sag[j] += report->feedforward[j] - offset[j];
        report->feedforward[j] = offset[j];
    }
    const struct reference_point *point = feedforward_past(&tracking->feedforward, 0);
    memcpy(report->reference_angle, point->joints.angle, sizeof report->reference_angle);
    report->reference_position = point->position;
    report->reference_axis = point->axis;
}

void tracking_init(struct tracking *tracking, const struct tracking_model *model)
{
    memset(tracking, 0, sizeof *tracking);
    tracking->estimate.cup.axis = tracking->estimate.joint_axis = VEC3_UP;
    tracking_configure(tracking, model);
    memset(tracking->report.sag, 0, sizeof tracking->report.sag);
}

void tracking_configure(struct tracking *tracking, const struct tracking_model *model)
{
    estimator_configure(&tracking->estimator, model->rig, model->payload, model->loaded);
    int row = controller_find(model->settings->controller);
    row = row < 0 ? 0 : row;
    if (row != tracking->controller)
        tracking->controller_state = (struct controller_state){0};
    tracking->controller = row;
    tracking_set_gains(tracking, &model->settings->gains);
    struct joint_state reference = feedforward_past(&tracking->feedforward, 0)->joints;
    rest_at(tracking, model, reference.angle);
}

void tracking_set_gains(struct tracking *tracking, const struct pid_gains *gains)
{
    double aim[WRIST_JOINTS];
    tracking->gains = *gains;
    controllers[tracking->controller].update(&tracking->controller_state, gains,
                                             tracking->report.error, 0, aim);
    for (int j = 0; j < WRIST_JOINTS; j++) {
        tracking->report.sag[WRIST + j] += tracking->aim[j] - aim[j];
        tracking->aim[j] = aim[j];
    }
}

void tracking_estimate(struct tracking *tracking, const struct tracking_model *model,
                       const struct sensors *in, struct trust trust, double now)
{
    struct estimator_input input = {model->rig,
                                    model->payload,
                                    in,
                                    trust,
                                    tracking->driven,
                                    now,
                                    model->settings->imu_tolerance};
    estimator_update(&tracking->estimator, &input, &tracking->estimate);
    const struct attitude *attitude = &tracking->estimator.attitude;
    tracking->gyro_sound =
        trust.imu && model->loaded && attitude->started && now - attitude->time < 0.02;
    tracking->sound = trust.joints & tracking->estimator.joints.live;
    tracking->driven = false;
    const struct feedforward *feedforward = &tracking->feedforward;
    const double *speed = feedforward_past(feedforward, (int)feedforward->lag)->joints.speed;
    for (int j = 0; j < WRIST; j++)
        tracking->read_angle[j] = in->joints[j].angle + speed[j] * (now - in->joints[j].time);
}

/* A cup that was levelled after a slip stays level: the wrist's reference is the cup's, not its
 * own. */
static void keep_levelling(struct tracking *tracking, const struct robot *robot,
                           double angle[MAX_JOINTS])
{
    const struct estimate *estimate = &tracking->estimate;
    if (estimate->cup.axis.z <= estimate->joint_axis.z)
        return;
    struct robot_frames frames;
    double turn[WRIST_JOINTS];
    robot_place(robot, angle, &frames);
    tracking_wrist_error(&frames, vec3_sub(estimate->cup.axis, estimate->joint_axis), turn);
    for (int j = 0; j < WRIST_JOINTS; j++) {
        angle[WRIST + j] += turn[j];
        tracking->report.sag[WRIST + j] -= turn[j];
    }
}

struct joint_state tracking_take_over(struct tracking *tracking, const struct tracking_model *model,
                                      const struct sensors *in)
{
    struct joint_state hold = {0};
    tracking->report = (struct tracking_report){0};
    tracking->controller_state = (struct controller_state){0};
    memset(tracking->give, 0, sizeof tracking->give);
    tracking->learned.active = false;
    memset(tracking->aim, 0, sizeof tracking->aim);
    for (int j = 0; j < JOINTS; j++) {
        const struct joint_reading *reading = &in->joints[j];
        double goal = isfinite(reading->held_goal) ? reading->held_goal : reading->angle;
        hold.angle[j] = model->rig->exact ? goal : reading->angle;
        tracking->report.sag[j] = goal - hold.angle[j];
    }
    keep_levelling(tracking, &model->rig->robot, hold.angle);
    rest_at(tracking, model, hold.angle);
    return hold;
}

static struct vec3 between(struct vec3 from, struct vec3 to, double share)
{
    return vec3_add_scaled(from, vec3_sub(to, from), share);
}

/* Where the arm should be at this instant, given how long goals take to act. */
static void report_reference(struct tracking_report *report, const struct feedforward *feedforward)
{
    int ticks = (int)feedforward->lag;
    double share = feedforward->lag - ticks;
    const struct reference_point *later = feedforward_past(feedforward, ticks);
    const struct reference_point *earlier = feedforward_past(feedforward, ticks + 1);
    for (int j = 0; j < JOINTS; j++)
        report->reference_angle[j] =
            later->joints.angle[j] + share * (earlier->joints.angle[j] - later->joints.angle[j]);
    report->reference_position = between(later->position, earlier->position, share);
    report->reference_axis = vec3_unit(between(later->axis, earlier->axis, share));
}

void tracking_wrist_error(const struct robot_frames *frames, struct vec3 miss,
                          double error[WRIST_JOINTS])
{
    const double damping = 1e-3; /* bounds the answer where the two joints line up */
    struct vec3 a = vec3_cross(frames->links[WRIST].rotation.z, frames->cup.rotation.z);
    struct vec3 b = vec3_cross(frames->links[WRIST + 1].rotation.z, frames->cup.rotation.z);
    double aa = vec3_dot(a, a) + damping, bb = vec3_dot(b, b) + damping, ab = vec3_dot(a, b);
    double scale = 1 / (aa * bb - ab * ab);
    error[0] = scale * (bb * vec3_dot(a, miss) - ab * vec3_dot(b, miss));
    error[1] = scale * (aa * vec3_dot(b, miss) - ab * vec3_dot(a, miss));
}

static void aim_cup(struct tracking *tracking, const struct robot_frames *frames, bool may_act)
{
    struct tracking_report *report = &tracking->report;
    struct vec3 axis = tracking->estimate.cup.axis;
    report->tilt_error = vec3_angle(axis, report->reference_axis);
    if (!may_act)
        return;
    tracking_wrist_error(frames, vec3_sub(report->reference_axis, axis), report->error);
    controllers[tracking->controller].update(&tracking->controller_state, &tracking->gains,
                                             report->error, tracking->feedforward.period,
                                             tracking->aim);
    for (int j = 0; j < WRIST_JOINTS; j++) {
        const struct pid *pid = &tracking->controller_state.pid[j];
        report->p[j] = pid->p;
        report->i[j] = pid->i;
        report->d[j] = pid->d;
    }
}

/*
 * Gravity keeps most gears closed, but not that of an upright joint. There the servo's own loop,
 * which reads the shaft, throws its motor across the play at every error and never settles. Letting
 * the goal follow the shaft softens that loop, and the feed-forward does the driving.
 */
static double give_of(const struct tracking_model *model, const struct robot_frames *frames, int j)
{
    const struct tracking_settings *settings = model->settings;
    double play = model->rig->robot.servos[j].backlash;
    if (play == 0 || !tracking_is_upright(frames, j))
        return 0;
    if (!isnan(settings->give))
        return settings->give;
    /* Without feed-forward only the error drives the joint, so it needs more of its stiffness. */
    double give = lesser(play / (play + HALF_GIVE), settings->feedforward ? 0.85 : 0.5);
    double late = model->rig->robot.servos[j].delay + 0.5 / model->rig->rate;
    return give * clamp(2 - late / GIVE_DELAY, 0, 1);
}

/*
 * With no sound reading of the joint, the gyro tells how its error changes. What it adds up fades,
 * so that its bias cannot walk the arm away.
 */
static void give_by_gyro(struct tracking *tracking, struct vec3 hinge, int j, double give)
{
    const struct attitude *attitude = &tracking->estimator.attitude;
    const struct feedforward *feedforward = &tracking->feedforward;
    if (!tracking->gyro_sound)
        return;
    double wanted = feedforward_past(feedforward, (int)feedforward->lag + 1)->joints.speed[j];
    double speed = vec3_dot(mat3_apply(attitude->rotation, attitude->rate), hinge);
    double rate = give * (speed - wanted) - tracking->give[j] / GYRO_MEMORY;
    tracking->give[j] =
        clamp(tracking->give[j] + rate * feedforward->period, -GIVE_REACH, GIVE_REACH);
}

/*
 * The estimate overshoots a quick change. A servo much stiffer than its model would follow that
 * into a growing swing, so the estimate counts only within one step of the reading.
 */
static double error_to_give(const struct tracking *tracking, const struct servo *servo, int j)
{
    double read = tracking->read_angle[j];
    double angle = clamp(tracking->estimate.joints.angle[j], read - servo->resolution,
                         read + servo->resolution);
    return clamp(tracking->report.reference_angle[j] - angle, -GIVE_REACH, GIVE_REACH);
}

/* An error that friction or play can hold is left, or the joint would hunt about its reference. */
static void place_cup(struct tracking *tracking, const struct tracking_model *model,
                      const struct robot_frames *frames, unsigned trusted)
{
    struct tracking_report *report = &tracking->report;
    double gain = model->settings->sag_gain * tracking->feedforward.period;
    for (int j = 0; j < WRIST; j++) {
        const struct servo *servo = &model->rig->robot.servos[j];
        double error = report->reference_angle[j] - tracking->estimate.joints.angle[j];
        double give = give_of(model, frames, j);
        /* This is part of the servo's loop, so it goes on through a fault of something else. */
        if (tracking->sound >> j & 1)
            tracking->give[j] = -give * error_to_give(tracking, servo, j);
        else if (give > 0)
            give_by_gyro(tracking, frames->links[j].rotation.z, j, give);
        if (!(trusted >> j & 1))
            continue;
        double left = servo->resolution + (give > 0 ? servo->backlash : 0);
        double most = greater(SAG_MOST, fabs(report->sag[j]));
        report->sag[j] =
            clamp(report->sag[j] + gain * square(1 - give) * dead_zone(error, left), -most, most);
    }
}

struct joint_state tracking_goals(struct tracking *tracking, const struct tracking_model *model,
                                  const struct tracking_target *target, struct trust trust)
{
    const struct rig *rig = model->rig;
    struct tracking_report *report = &tracking->report;
    struct feedforward *feedforward = &tracking->feedforward;
    struct joint_state reference = target->joints;
    correction_play(&tracking->learned, &model->settings->learned, target->plan_time,
                    target->plan_duration, feedforward->period, &reference);
    struct robot_frames frames;
    robot_place(&rig->robot, reference.angle, &frames);
    feedforward_push(feedforward, rig, &reference, &frames);
    feedforward_offsets(feedforward, rig, report->feedforward);
    report_reference(report, feedforward);

    unsigned joints = trust.joints & tracking->estimator.joints.live;
    aim_cup(tracking, &frames, joints == ALL_JOINTS);
    if (!rig->exact)
        place_cup(tracking, model, &frames, joints);

    struct joint_state goals = feedforward_past(feedforward, feedforward->preview)->joints;
    for (int j = 0; j < JOINTS; j++) {
        double aim = j < WRIST ? tracking->give[j] : tracking->aim[j - WRIST];
        const struct link *link = &rig->robot.links[j];
        /* An arm that was found outside its range is not jerked into it. */
        double low = lesser(link->lower, goals.angle[j]),
               high = greater(link->upper, goals.angle[j]);
        double goal = goals.angle[j] + (report->feedforward[j] + report->sag[j] + aim);
        goals.angle[j] = isnan(goal) ? goal : clamp(goal, low, high); /* the tick mends a NaN */
        tracking->driven = tracking->driven || goals.speed[j] != 0;
    }
    return goals;
}
