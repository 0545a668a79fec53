/* Steps, sines and chirps on one joint, or on the cup along one axis. */
#include <string.h>

#include "plan/check.h"
#include "plan/refuse.h"
#include "plan/steps.h"
#include "plan/strategies/timing.h"
#include "plan/strategy.h"

#define LEAST_FADE 0.25 /* s */

enum { KNOTS_PER_CYCLE = 10, MOST_CYCLES = 50000 };

static struct vec3 direction_of(int channel)
{
    return (struct vec3){channel == CHANNEL_X, channel == CHANNEL_Y, channel == CHANNEL_Z};
}

static bool step_the_cup(struct planner *planner, const struct step *step)
{
    struct vec3 home = planner_pose(planner).position;
    struct vec3 away = vec3_add_scaled(home, direction_of(step->channel), step->amplitude);
    return go_straight(planner, &level_strategy, away, step->duration) &&
           planner_hold(planner, step->hold) &&
           go_straight(planner, &level_strategy, home, step->duration);
}

bool plan_step_excitation(struct planner *planner, const struct step *step)
{
    if (step->channel >= CHANNEL_X)
        return step_the_cup(planner, step);
    double home[MAX_JOINTS], away[MAX_JOINTS];
    memcpy(home, planner->state.joints.angle, sizeof home);
    memcpy(away, home, sizeof away);
    away[step->channel] += step->amplitude;
    return accept_joints(planner, away) && go_by_joints(planner, away, step->duration) &&
           planner_hold(planner, step->hold) && go_by_joints(planner, home, step->duration);
}

/* Frequency and amplitude each change by a constant factor a second. */
struct oscillation {
    double duration;          /* s */
    double frequency, rise;   /* at the start, Hz; and the rate of its logarithm, 1/s */
    double amplitude, growth; /* the same for the amplitude */
    double fade_in, fade_out; /* s */
};

static struct oscillation oscillation_of(const struct step *step, double speed)
{
    bool chirp = step->kind == STEP_CHIRP;
    double duration = step->duration / speed, first = step->frequency * speed;
    double last = chirp ? step->end_frequency * speed : first;
    double gain =
        chirp && step->end_amplitude != 0 ? fabs(step->end_amplitude / step->amplitude) : 1;
    return (struct oscillation){duration,
                                first,
                                log(last / first) / duration,
                                step->amplitude,
                                log(gain) / duration,
                                lesser(greater(1 / first, LEAST_FADE), duration / 2),
                                lesser(greater(1 / last, LEAST_FADE), duration / 2)};
}

static double cycles_until(const struct oscillation *o, double time)
{
    return o->frequency * (o->rise == 0 ? time : expm1(o->rise * time) / o->rise);
}

static struct slopes product(struct slopes a, struct slopes b)
{
    return (struct slopes){a.value * b.value, a.first * b.value + a.value * b.first,
                           a.second * b.value + 2 * a.first * b.first + a.value * b.second};
}

/* Rises from 0 to 1 as `time` passes `length`; `sense` is -1 if that time runs backwards. */
static struct slopes fade(double time, double length, double sense)
{
    double s[PATH_ORDERS];
    timing_at(&(struct timing){.law = TIMING_QUINTIC, .duration = length}, time, s);
    return (struct slopes){s[0], sense * s[1], s[2]};
}

static struct slopes offset_at(const struct oscillation *o, double time)
{
    double phase = 2 * M_PI * cycles_until(o, time),
           w = 2 * M_PI * o->frequency * exp(o->rise * time);
    double size = o->amplitude * exp(o->growth * time);
    struct slopes wave = {sin(phase), w * cos(phase), w * (o->rise * cos(phase) - w * sin(phase))};
    struct slopes envelope = {size, o->growth * size, square(o->growth) * size};
    return product(product(wave, envelope),
                   product(fade(time, o->fade_in, 1), fade(o->duration - time, o->fade_out, -1)));
}

/* The cup keeps its axis, whatever the strategy: the aim is to excite. */
static bool place(const struct task *task, int channel, const struct pose *home,
                  struct slopes offset, double dt, struct joint_state *joints)
{
    if (channel < CHANNEL_X) {
        joints->angle[channel] = task->start->joints.angle[channel] + offset.value;
        joints->speed[channel] = offset.first;
        joints->accel[channel] = offset.second;
        return true;
    }
    struct vec3 way = direction_of(channel);
    struct cup_motion cup = {.position = vec3_add_scaled(home->position, way, offset.value),
                             .velocity = vec3_scale(way, offset.first),
                             .accel = vec3_scale(way, offset.second),
                             .axis = home->rotation.z};
    struct robot_frames frames;
    const struct yaw_motion yaw = {.angle = cup_yaw(home->rotation)};
    return robot_follow(&task->limits.rig->robot, &cup, &yaw, 0, dt, joints, &frames) !=
           REACH_TOO_FAR;
}

static bool draw(const struct task *task, int channel, const struct oscillation *o,
                 struct trajectory *trajectory)
{
    const struct pose home = robot_cup_pose(&task->limits.rig->robot, task->start->joints.angle);
    const struct joint_state rest = joints_at_rest(task->start->joints.angle);
    struct joint_state joints = rest;
    trajectory_add(trajectory, 0, &rest);
    for (double time = 0;;) {
        double period = 1 / (o->frequency * exp(o->rise * time));
        bool fading = time < o->fade_in || time + period > o->duration - o->fade_out;
        double dt = lesser(period, o->duration / 2) / (KNOTS_PER_CYCLE * (fading ? 2 : 1));
        if (time + 1.5 * dt > o->duration)
            break;
        time += dt;
        if (!place(task, channel, &home, offset_at(o, time), dt, &joints))
            return false;
        trajectory_add(trajectory, time, &joints);
    }
    /* Spare joints may not come back to quite where they were. */
    if (!place(task, channel, &home, (struct slopes){0}, 0, &joints))
        return false;
    trajectory_add(trajectory, o->duration, &joints);
    return true;
}

static bool refuse_excitation(struct planner *planner, const struct step *step)
{
    const struct usage *usage = &planner->segment.usage;
    const struct phrase cause = usage_describe(usage, &planner->task.limits, ARM_LIMITS);
    const enum limit limit = usage_worst(usage, ARM_LIMITS);
    if (!(LIMIT_BIT(limit) & RATE_LIMITS))
        return FAIL(planner->error, STATUS_BAD_INPUT,
                    "is too much for the arm: %s. Lower the amplitude, or start from another pose.",
                    cause.text);
    const bool turns = step->channel < CHANNEL_X;
    double most = 0.98 * fabs(step->amplitude) / usage->of[limit] / (turns ? DEGREE : 1e-3);
    return FAIL(planner->error, STATUS_BAD_INPUT,
                "is too much for the arm: %s. Lower the frequency, or the amplitude to %.3g %s%s.",
                cause.text, most, turns ? "deg" : "mm",
                step->end_amplitude != 0 ? " and end_amplitude in proportion" : "");
}

bool plan_oscillation(struct planner *planner, const struct step *step)
{
    const struct oscillation o = oscillation_of(step, planner_speed(planner));
    if (!(o.duration > 0 && cycles_until(&o, o.duration) <= MOST_CYCLES))
        return FAIL(planner->error, STATUS_BAD_INPUT,
                    "needs a duration, of at most %d cycles. For more, use `repeat`.", MOST_CYCLES);
    struct task task = planner->task;
    task.duration = o.duration;
    memcpy(task.to, task.start->joints.angle, sizeof task.to);
    limits_allow(&task.limits, task.to);
    if (planner_reuse(planner, &task))
        return true;
    struct segment *segment = &planner->segment;
    segment->trajectory.count = 0;
    segment->note[0] = '\0';
    if (!draw(&task, step->channel, &o, &segment->trajectory))
        return FAIL(planner->error, STATUS_BAD_INPUT,
                    "takes the cup out of reach. Lower the amplitude, or start from another pose.");
    if (!check_rates(&task, segment) || !check_segment(&task, segment))
        return refuse_excitation(planner, step);
    return planner_add(planner, &task);
}
