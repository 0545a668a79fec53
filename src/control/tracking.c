#include "control/tracking.h"

#include <string.h>

/*
 * Starts the feed-forward afresh at rest, so that the goals stay `offset` from `angle`. What
 * friction cannot explain of that is sag.
 */
static void rest_at(struct tracking *tracking, const struct control_setup *setup,
                    const double angle[MAX_JOINTS], const double offset[MAX_JOINTS])
{
    struct tracking_report *report = &tracking->report;
    struct feedforward *feedforward = &tracking->feedforward;
    feedforward_start(feedforward, &setup->rig, setup->settings.tracking.feedforward, angle);
    for (int j = 0; j < setup->rig.robot.joint_count; j++) {
        double more = offset[j] - feedforward->servos[j].error;
        tracking->controller_state.sag[j] = feedforward_absorb(feedforward, &setup->rig, j, more);
        report->feedforward[j] = feedforward->servos[j].error;
    }
    const struct reference_point *point = feedforward_past(&tracking->feedforward, 0);
    memcpy(report->reference_angle, point->joints.angle, sizeof report->reference_angle);
    report->reference_position = point->position;
    report->reference_axis = point->axis;
}

void tracking_configure(struct tracking *tracking, const struct control_setup *setup, bool loaded)
{
    estimator_configure(&tracking->estimator, &setup->rig, &setup->payload, loaded);
    struct controller_state *state = &tracking->controller_state;
    double offset[MAX_JOINTS] = {0};
    for (int j = 0; j < setup->rig.robot.joint_count; j++)
        offset[j] = tracking->report.feedforward[j] + state->sag[j];
    tracking->controller = controller_find(setup->settings.tracking.controller);
    controller_retune(state, &setup->settings.tracking.gains);
    struct joint_state reference = feedforward_past(&tracking->feedforward, 0)->joints;
    rest_at(tracking, setup, reference.angle, offset);
}

void tracking_estimate(struct tracking *tracking, const struct control_setup *setup,
                       const struct sensors *in, struct trust trust, double now)
{
    estimator_update(&tracking->estimator,
                     &(struct estimator_input){&setup->rig, &setup->payload, in, trust,
                                               tracking->driven, now,
                                               setup->settings.tracking.imu_tolerance},
                     &tracking->estimate);
    tracking->driven = false;
    const struct feedforward *feedforward = &tracking->feedforward;
    const struct reference_point *due = feedforward_past(feedforward, (int)feedforward->lag);
    for (int j = 0; j < setup->rig.robot.joint_count; j++)
        tracking->read[j] =
            in->joints[j].angle - due->bend[j] + due->joints.speed[j] * (now - in->joints[j].time);
}

/* A cup that was levelled after a slip stays level: the reference is the cup's, not the wrist's. */
static void keep_levelling(struct tracking *tracking, const struct robot *robot,
                           double angle[MAX_JOINTS])
{
    const struct estimate *estimate = &tracking->estimate;
    if (estimate->cup.axis.z <= estimate->joint_axis.z)
        return;
    struct robot_frames frames;
    struct controller_state *state = &tracking->controller_state;
    double tilt[TILT_AXES];
    robot_place(robot, angle, &frames);
    tilt_for_miss(&frames, vec3_sub(estimate->joint_axis, estimate->cup.axis), tilt);
    joints_for_tilt(&frames, tilt, state->aim);
    for (int i = 0; i < TILT_AXES; i++)
        state->tilt[i].i = tilt[i];
    for (int j = 0; j < robot->joint_count; j++)
        angle[j] -= state->aim[j];
}

struct joint_state tracking_take_over(struct tracking *tracking, const struct control_setup *setup,
                                      const struct sensors *in)
{
    struct joint_state hold = {0};
    double offset[MAX_JOINTS] = {0};
    tracking->report = (struct tracking_report){0};
    tracking->controller_state = (struct controller_state){0};
    for (int j = 0; j < setup->rig.robot.joint_count; j++) {
        const struct joint_reading *reading = &in->joints[j];
        double goal = isfinite(reading->held_goal) ? reading->held_goal : reading->angle;
        hold.angle[j] = setup->rig.exact ? goal : reading->angle;
        offset[j] = goal - hold.angle[j];
    }
    keep_levelling(tracking, &setup->rig.robot, hold.angle);
    rest_at(tracking, setup, hold.angle, offset);
    return hold;
}

/* Where the arm should be at this instant, given how long goals take to act. */
static void report_reference(struct tracking_report *report, const struct feedforward *feedforward,
                             int joint_count)
{
    int ticks = (int)feedforward->lag;
    double share = feedforward->lag - ticks;
    const struct reference_point *later = feedforward_past(feedforward, ticks);
    const struct reference_point *earlier = feedforward_past(feedforward, ticks + 1);
    for (int j = 0; j < joint_count; j++)
        report->reference_angle[j] =
            later->joints.angle[j] + share * (earlier->joints.angle[j] - later->joints.angle[j]);
    report->reference_position = vec3_between(later->position, earlier->position, share);
    report->reference_axis = vec3_unit(vec3_between(later->axis, earlier->axis, share));
}

static void adapt(struct tracking *tracking, const struct rig *rig)
{
    const struct controller_state *state = &tracking->controller_state;
    double error[MAX_JOINTS];
    for (int j = 0; j < rig->robot.joint_count; j++)
        error[j] = state->joints[j].error;
    feedforward_adapt(&tracking->feedforward, rig, state->feedback, error);
}

struct joint_state tracking_goals(struct tracking *tracking, const struct control_setup *setup,
                                  const struct joint_state *reference, struct trust trust,
                                  bool frozen)
{
    const struct rig *rig = &setup->rig;
    struct tracking_report *report = &tracking->report;
    struct feedforward *feedforward = &tracking->feedforward;
    feedforward_update(feedforward, rig, reference, report->feedforward);
    report_reference(report, feedforward, rig->robot.joint_count);

    const struct joint_state *sent = &feedforward_past(feedforward, feedforward->preview)->joints;
    struct joint_state goals = *sent;
    for (int j = 0; j < rig->robot.joint_count; j++) {
        goals.angle[j] += report->feedforward[j];
        tracking->driven = tracking->driven || goals.speed[j] != 0;
    }
    const struct controller_input input = {
        .rig = rig,
        .settings = &setup->settings.tracking,
        .estimate = &tracking->estimate,
        .read = tracking->read,
        .angle = report->reference_angle,
        .feedforward = feedforward,
        .axis = report->reference_axis,
        .moving = tracking->driven && feedforward->settings.enabled,
        .frozen = frozen,
        .trusted = trust.joints & tracking->estimator.joints.live};
    controllers[tracking->controller].update(&tracking->controller_state, &input, goals.angle);
    report->tilt_error = vec3_angle(tracking->estimate.cup.axis, report->reference_axis);
    if (!input.frozen && input.trusted == robot_all_joints(&rig->robot))
        adapt(tracking, rig);

    /* An arm that was found outside its range is not jerked into it. */
    for (int j = 0; j < rig->robot.joint_count; j++) {
        const struct link *link = &rig->robot.links[j];
        if (!isnan(goals.angle[j])) /* which the tick mends */
            goals.angle[j] = clamp(goals.angle[j], lesser(link->lower, sent->angle[j]),
                                   greater(link->upper, sent->angle[j]));
    }
    return goals;
}
