#include "control/start.h"

#include <string.h>

/* clang-format off */
#define VALUE(name, member) {FIELD(name, struct control, member), 1}
/* For an array or struct of nothing but doubles. */
#define DOUBLES(label, member)                                                                     \
    {{.name = (label), .type = FIELD_DOUBLE, .offset = offsetof(struct control, member)},          \
     sizeof((struct control *)NULL)->member / (sizeof(double))}
/* clang-format on */

/* A row that a log lacks, or has with another count, starts as it does in a new controller. */
const struct inherited inherited[] = {
    VALUE("now_s", now),
    VALUE("loaded", telemetry.loaded),
    VALUE("jaws", jaws),
    VALUE("jaws_sent", jaws_sent),
    VALUE("levelling_s", guards.levelling),

    /* So that the goals do not jump. */
    DOUBLES("reference_rad", reference.joints.angle),
    DOUBLES("controller", tracking.controller_state),
    DOUBLES("feedforward", tracking.feedforward.servos), // NOLINT(bugprone-sizeof-expression)

    /* What the estimator has learned. */
    DOUBLES("joints_time_s", tracking.estimator.joints.time),
    DOUBLES("joints", tracking.estimator.joints.state),
    VALUE("joints_seen", tracking.estimator.joints.seen),
    VALUE("attitude_started", tracking.estimator.attitude.started),
    VALUE("attitude_time_s", tracking.estimator.attitude.time),
    VALUE("attitude_averaged", tracking.estimator.attitude.averaged),
    DOUBLES("attitude", tracking.estimator.attitude.rotation),
    DOUBLES("spin_rad_s", tracking.estimator.attitude.rate),
    DOUBLES("mean_force_m_s2", tracking.estimator.attitude.mean_force),
    DOUBLES("gyro_bias_rad_s", tracking.estimator.attitude.gyro_bias),
    VALUE("rested_s", tracking.estimator.attitude.rested),
    DOUBLES("axis_in_imu", tracking.estimator.axis),
    DOUBLES("slip", tracking.estimator.slip),
    VALUE("wave_started", tracking.estimator.observer.started),
    VALUE("wave_time_s", tracking.estimator.observer.time),
    DOUBLES("wave", tracking.estimator.observer.waves),
    DOUBLES("wave_excess_m", tracking.estimator.bound.excess),
};

const size_t inherited_count = COUNT_OF(inherited);

static void hold_at(struct control *control, const double angle[MAX_JOINTS])
{
    struct sensors held = {0};
    for (int j = 0; j < MAX_JOINTS; j++)
        held.joints[j].angle = held.joints[j].held_goal = angle[j];
    control->reference.joints = tracking_take_over(&control->tracking, &control->setup, &held);
    control->telemetry.want = control->reference.joints;
    control->telemetry.state = STATE_HOLDING;
    control->driving = control->torque_on = true;
}

/* The guards compare each reading with the last, for which the estimate stands in. */
static void begin_guards(struct control *control, const struct control *before)
{
    const struct joint_filter *filter = &before->tracking.estimator.joints;
    struct sensors last = {0};
    for (int j = 0; j < MAX_JOINTS; j++) {
        last.joints[j].angle = filter->state.angle[j];
        last.joints[j].time = filter->time[j];
    }
    guards_begin(&control->guards, &last, &control->reference.joints, before->now);
}

void control_restart(struct control *control)
{
    const struct control before = *control;
    control_init(control, &before.setup, before.telemetry.loaded);
    hold_at(control, before.reference.joints.angle);
    begin_guards(control, &before);
    for (const struct inherited *row = inherited; row < inherited + inherited_count; row++)
        memcpy((char *)control + row->field.offset, (const char *)&before + row->field.offset,
               row->count * field_size(row->field.type));
}
