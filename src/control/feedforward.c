#include "control/feedforward.h"

#include <string.h>

#include "model/dynamics.h"

/* These are tuned for the least wave over drawn SO-101s. */
#define PREVIEW 0.15 /* by which the reference is held back, as a share of the crossing time */
#define LEAST_PREVIEW 0.01      /* for the bending of the teeth, s */
#define CLOSING (0.19 * DEGREE) /* a load that bends the servo this far closes any play */
#define GRIP_TRAVEL 0.00015     /* of a motor, in which its friction turns round, rad */
#define RELAXING 1.0 /* rate at which a resting servo stops working against friction, 1/s */
#define RELEASE 3.3  /* rate at which what is learned comes to act, 1/s */

#define SLOW_BUS 0.035 /* whose readings come too late to learn from, s */

static int index_of(const struct feedforward *feedforward, int ticks_ago)
{
    int index = feedforward->newest - ticks_ago;
    return index < 0 ? index + feedforward->length : index;
}

const struct reference_point *feedforward_past(const struct feedforward *feedforward, int ticks)
{
    return &feedforward->history[index_of(feedforward, ticks)];
}

static void set_timing(struct feedforward *feedforward, const struct rig *rig)
{
    for (int j = 0; j < rig->robot.joint_count; j++)
        feedforward->delay += rig->robot.servos[j].delay / rig->robot.joint_count;
    feedforward->period = 1 / rig->rate;
    double preview = greater(PREVIEW * feedforward->settings.crossing, LEAST_PREVIEW);
    if (feedforward->settings.enabled)
        feedforward->preview = (int)clamp(round(preview * rig->rate), 1, FEEDFORWARD_HISTORY / 2.0);
    /* A goal that is held for a tick is half a tick late on average. */
    double lag = rig->exact ? 1 : feedforward->preview + feedforward->delay * rig->rate + 0.5;
    feedforward->lag = lesser(lag, FEEDFORWARD_HISTORY - 2);
    feedforward->length = 2 + (int)feedforward->lag;
}

/*
 * A motor is sent into its play in proportion to a light load, so a flicker in the load starts no
 * crossing. It stays at its side until the load reverses.
 */
static double windup_for(const struct feedforward *feedforward, const struct servo *servo,
                         double load, struct servo_plan *plan)
{
    double half = feedforward->settings.crossing > 0 ? servo->backlash / 2 : 0;
    double pushed = clamp(load / servo->stiffness * greater(half / CLOSING, 1), -half, half);
    if (pushed * plan->side < 0 || fabs(pushed) > fabs(plan->side))
        plan->side = pushed;
    return plan->side + load / servo->gear_stiffness;
}

static void place(struct feedforward *feedforward, const struct rig *rig,
                  struct reference_point *point)
{
    const struct robot *robot = &rig->robot;
    robot_place(robot, point->joints.angle, &feedforward->frames);
    point->position = feedforward->frames.cup.position;
    point->axis = feedforward->frames.cup.rotation.z;
    if (feedforward->newest == 0 && !rig->exact)
        robot_inertia(robot, &feedforward->frames, &feedforward->inertia);
    if (!feedforward->settings.enabled)
        return;
    robot_torques(robot, &feedforward->frames, &point->joints, point->load);
    for (int j = 0; j < robot->joint_count; j++) {
        point->bend[j] = 0;
        for (int k = 0; k < robot->joint_count && isfinite(robot->servos[j].link_stiffness); k++)
            point->bend[j] += feedforward->inertia.at[j][k] * point->joints.accel[k] /
                              robot->servos[j].link_stiffness;
    }
}

static void push(struct feedforward *feedforward, const struct rig *rig,
                 const struct joint_state *joints)
{
    const struct reference_point *last = feedforward_past(feedforward, 0);
    if (++feedforward->newest == feedforward->length)
        feedforward->newest = 0;
    struct reference_point *point = &feedforward->history[feedforward->newest];
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c)
    if (memcmp(joints, &last->joints, sizeof *joints) == 0) {
        memcpy(point, last, offsetof(struct reference_point, orders));
        return;
    }
    point->joints = *joints;
    place(feedforward, rig, point);
}

void feedforward_start(struct feedforward *feedforward, const struct rig *rig,
                       struct feedforward_settings settings, const double angle[MAX_JOINTS])
{
    settings.enabled = settings.enabled && !rig->exact;
    *feedforward = (struct feedforward){.settings = settings};
    set_timing(feedforward, rig);
    bool prompt = feedforward->delay + feedforward->period < SLOW_BUS;
    adaptation_start(&feedforward->adaptation, prompt ? settings.doubt : 0);
    for (int j = 0; j < rig->robot.joint_count; j++)
        feedforward->history[0].joints.angle[j] = angle[j];
    place(feedforward, rig, &feedforward->history[0]);
    for (int i = 1; i < feedforward->length; i++)
        feedforward->history[i] = feedforward->history[0];
    for (int j = 0; j < rig->robot.joint_count && settings.enabled; j++) {
        const struct servo *servo = &rig->robot.servos[j];
        struct servo_plan *plan = &feedforward->servos[j];
        double load = feedforward->history[0].load[j];
        for (int k = 0; k < WINDUP_STAGES; k++)
            plan->windup[k] = windup_for(feedforward, servo, load, plan);
        for (int term = 0; term < TERMS; term++)
            plan->factor[term] = 1;
        plan->error = servo_error_for(servo, load);
    }
}

double feedforward_absorb(struct feedforward *feedforward, const struct rig *rig, int joint,
                          double offset)
{
    const struct servo *servo = &rig->robot.servos[joint];
    struct servo_plan *plan = &feedforward->servos[joint];
    double load = feedforward_past(feedforward, 0)->load[joint];
    double friction = servo_friction(servo, load, 0), wanted = plan->error + offset;
    if (!feedforward->settings.enabled || friction == 0)
        return offset;
    plan->grip = clamp((servo_drive_at(servo, wanted) - load) / friction, -1, 1);
    plan->error = servo_error_for(servo, load + plan->grip * friction);
    return wanted - plan->error;
}

struct motor_motion {
    double speed, accel;
};

/* The motor's motion beyond its link's. The stages together lag by the preview. */
static struct motor_motion wind_up(struct servo_plan *plan, double wanted, int preview, double rate)
{
    double share = (double)WINDUP_STAGES / (WINDUP_STAGES + preview);
    double before = plan->windup[WINDUP_STAGES - 1], speed_before = plan->windup_speed;
    /* Each decay here stops short of its end, or it would reach the slow subnormal numbers. */
    for (int k = 0; k < WINDUP_STAGES; k++)
        wanted = plan->windup[k] += share * dead_zone(wanted - plan->windup[k], 1e-12);
    plan->windup_speed = (wanted - before) * rate;
    return (struct motor_motion){(plan->windup_speed + speed_before) / 2,
                                 (plan->windup_speed - speed_before) * rate};
}

static void turn_friction(struct servo_plan *plan, double speed, bool resting, double dt)
{
    double travel = fabs(speed) * dt / GRIP_TRAVEL;
    plan->grip += travel / (1 + travel) * (copysign(1, speed) - plan->grip);
    if (resting)
        plan->grip -= dead_zone(plan->grip, 1e-12) * RELAXING * dt;
}

/*
 * A new factor sizes the next change of its term, such as a reversal of friction. What it would do
 * to the torque now is let in slowly: at once, it would shake the cup at the liquid's own pace.
 */
static double adapted_torque(struct feedforward *feedforward, int j, struct servo_orders *orders)
{
    struct servo_plan *plan = &feedforward->servos[j];
    double stated = 0, adapted = 0;
    for (int term = 0; term < TERMS; term++) {
        double factor = adaptation_factor(&feedforward->adaptation, j, term);
        plan->held += (plan->factor[term] - factor) * orders->terms[j][term];
        plan->factor[term] = factor;
        stated += orders->terms[j][term];
        adapted += orders->terms[j][term] * factor;
    }
    plan->held -= dead_zone(plan->held, 1e-12) * RELEASE * feedforward->period;
    orders->added[j] = adapted + plan->held - stated;
    return adapted + plan->held;
}

void feedforward_update(struct feedforward *feedforward, const struct rig *rig,
                        const struct joint_state *joints, double offset[MAX_JOINTS])
{
    push(feedforward, rig, joints);
    struct reference_point *sent =
        &feedforward->history[index_of(feedforward, feedforward->preview)];
    const struct reference_point *coming = feedforward_past(feedforward, 0);
    const int count = feedforward->settings.enabled ? rig->robot.joint_count : 0;
    /* Each stage waits on its own divisions, so short loops let the joints overlap. */
    struct motor_motion motors[MAX_JOINTS];
    for (int j = 0; j < count; j++) {
        struct servo_plan *plan = &feedforward->servos[j];
        double windup =
            windup_for(feedforward, &rig->robot.servos[j], coming->load[j], plan) + coming->bend[j];
        motors[j] = wind_up(plan, windup, feedforward->preview, rig->rate);
    }
    for (int j = 0; j < count; j++) {
        const struct servo *servo = &rig->robot.servos[j];
        struct servo_plan *plan = &feedforward->servos[j];
        double speed = motors[j].speed + sent->joints.speed[j];
        turn_friction(plan, speed, sent->joints.speed[j] == 0, feedforward->period);
        double *terms = sent->orders.terms[j];
        terms[TERM_FRICTION] = plan->grip * servo_friction(servo, sent->load[j], speed);
        terms[TERM_LOAD] = sent->load[j];
        terms[TERM_DAMPING] = servo->damping * speed;
        terms[TERM_ROTOR] = servo->rotor_inertia * (motors[j].accel + sent->joints.accel[j]);
    }
    for (int j = 0; j < count; j++) {
        const struct servo *servo = &rig->robot.servos[j];
        struct servo_plan *plan = &feedforward->servos[j];
        double error = servo_error_for(servo, adapted_torque(feedforward, j, &sent->orders));
        /* The D term answers a change of the error, so the error may lag by as much. */
        double lag = servo->derivative / servo->stiffness * rig->rate;
        plan->error += dead_zone(error - plan->error, 1e-12) / (1 + lag);
        offset[j] = plan->error + sent->bend[j] +
                    (servo->delay - feedforward->delay) * sent->joints.speed[j];
    }
}

void feedforward_adapt(struct feedforward *feedforward, const struct rig *rig,
                       const double added[MAX_JOINTS], const double error[MAX_JOINTS])
{
    if (!feedforward->settings.enabled)
        return;
    struct reference_point *sent =
        &feedforward->history[index_of(feedforward, feedforward->preview)];
    for (int j = 0; j < rig->robot.joint_count; j++)
        sent->orders.added[j] += rig->robot.servos[j].stiffness * added[j];
    const struct reference_point *now = feedforward_past(feedforward, (int)round(feedforward->lag));
    adaptation_update(&feedforward->adaptation,
                      &(struct adaptation_input){rig, &feedforward->inertia, &now->orders,
                                                 now->joints.speed, error});
}
