#include "plan/follower.h"

#include <stdio.h>
#include <string.h>

#include "plan/follow/modes.h"

#define NIMBLE_SPAN 0.04  /* between knots, for such joints, so the horizon outlasts any stop, s */
#define LONGEST_SPAN 0.08 /* or the knots would ring the liquid, s */
#define BRAKE_SPAN 0.62   /* share of that */
#define LONGEST_STEP 0.01 /* s */
#define STEP_TURN 0.26    /* of the main wave in one step, at most, rad */
#define ROUNDING 1e-9     /* in sums of periods, s */

#define MOST_TILT (60 * DEGREE) /* beyond which there is no liquid left to care for */
#define HANGING (10 * DEGREE)   /* an empty hand this near the felt force is on a dry run */

#define MOST_DAMPING 8.0
#define HOLDING 0.7   /* of stall torque; less than a plan may take, as nothing rehearses this */
#define INTO_EDGE 0.2 /* the cosine beyond which a jog leads into what blocks the cup */

void follower_lay_out(struct follower *follower, double duration)
{
    const struct limits *limits = &follower->limits;
    const struct robot *robot = &limits->rig->robot;
    double accel = INFINITY, step = LONGEST_STEP;
    for (int j = 0; j < robot->joint_count; j++)
        accel = lesser(accel, robot->limits.accel[j]);
    if (limits->payload)
        step = lesser(step, STEP_TURN / payload_main_mode(limits->payload).frequency);
    double span = clamp(NIMBLE_SPAN * cbrt(NIMBLE / accel), NIMBLE_SPAN, LONGEST_SPAN);
    /* A stop has shorter spans, to turn faster. */
    const double spans = lesser(ceil(duration / (BRAKE_SPAN * span) - ROUNDING),
                                limits->rig->exact ? MAX_SPANS : FOLLOWER_SPANS);
    if (spans > 0)
        span = duration / spans;
    struct horizon *horizon = &follower->horizon;
    horizon->span_steps = 2 * (int)lesser(ceil(span / step / 2 - ROUNDING), MAX_SPAN_STEPS / 2.0);
    horizon->dt = span / horizon->span_steps;
    horizon_stop(horizon, robot, &follower->joints, (int)spans);
}

void follower_begin(struct follower *follower, const struct limits *limits,
                    const struct motion_state *from)
{
    memset(follower, 0, offsetof(struct follower, horizon));
    follower->joints = from->joints;
    follower->limits = *limits;
    follower->damping = 1;
    memcpy(follower->posture, from->joints.angle, sizeof follower->posture);
    limits_allow(&follower->limits, from->joints.angle);
    struct instant at;
    instant_init(&at, limits, &from->joints, NULL);
    follower->pursuit.goal = follower->origin = at.cup.pose.position;
    const struct vec3 axis = at.cup.pose.rotation.z;
    follower->hanging =
        axis.z > cos(MOST_TILT) &&
        (limits->payload || vec3_angle(axis, specific_force(at.cup.accel)) < HANGING);
    if (!follower->hanging)
        follower->limits.payload = NULL;
    const struct wave_models models = horizon_models(&follower->limits);
    waves_copy(&models, &follower->waves, &from->waves);
    follower->first_wave = waves_envelope(&models, &follower->waves);
    follower_lay_out(follower, joints_are_at_rest(&from->joints) ? 0 : brake_duration(limits, &at));
}

/* Targets may keep the cup anywhere for good, so it goes nowhere that it could not be held. */
static void limit_holding(struct follower *follower)
{
    struct instant end;
    struct usage usage = usage_none();
    instant_init(&end, &follower->limits, &follower->horizon.at[follower->horizon.steps], NULL);
    usage_measure(&usage, &follower->limits, LIMIT_BIT(LIMIT_TORQUE), &end);
    follower->limits.holding = greater(HOLDING, usage.of[LIMIT_TORQUE]);
}

bool follower_set_target(struct follower *follower, struct vec3 target)
{
    target = target_brought_in(target);
    if (isnan(target.x))
        return false;
    if (follower->limits.holding == 0)
        limit_holding(follower);
    if (!follower->targets.any || vec3_length(vec3_sub(target, follower->targets.last)) > 0)
        follower->pursuit.quiet = 0;
    if (follower->hindrance.progress == PROGRESS_THERE)
        follower->hindrance = (struct hindrance){PROGRESS_ON_ITS_WAY, -1, -1};
    target_add(&follower->targets, follower->clock, target);
    return true;
}

bool follower_jog(struct follower *follower, struct vec3 further)
{
    const struct vec3 end = follower_end(follower);
    const bool blocked = follower->hindrance.progress == PROGRESS_BLOCKED;
    const struct vec3 from = follower->targets.any && !blocked ? follower->targets.last : end;
    const struct vec3 target = vec3_add(from, further),
                      lack = vec3_sub(follower->targets.last, end);
    if (!(vec3_length(vec3_sub(target, follower_place(follower, &follower->joints))) <= JOG_LEAD) ||
        (blocked && vec3_dot(further, lack) > INTO_EDGE * vec3_length(further) * vec3_length(lack)))
        return false;
    follower->jogged = true;
    follower->targets.any = false; /* so that it is not carried on past where the keys put it */
    follower->hindrance.progress = PROGRESS_THERE;
    return follower_set_target(follower, target);
}

struct improvement follower_improve(struct follower *follower, struct objective objective)
{
    objective.posture = follower->posture;
    objective.damping = follower->damping;
    const struct improvement done =
        horizon_improve(&follower->horizon, &follower->limits, &follower->waves, &objective);
    follower->damping = clamp(follower->damping * (done.whole ? 0.6 : 1.5), 1, MOST_DAMPING);
    follower->updates++;
    follower->failures += !done.moved;
    return done;
}

/* It updates as it enters a step, and no more than once in a call, however late that comes. */
bool follower_advance(struct follower *follower, double dt)
{
    struct horizon *horizon = &follower->horizon;
    bool may_update = true;
    follower->ahead += dt;
    for (;;) {
        if (!follower->updated && follower->ahead > ROUNDING) {
            if (may_update && follower->targets.any)
                pursuit_update(follower, greater(dt, horizon->dt));
            else if (may_update)
                brake_update(follower);
            may_update = false;
            follower->updated = true;
        }
        if (follower->ahead < horizon->dt - ROUNDING)
            break;
        horizon_carry(horizon, &follower->limits, 1, &follower->waves);
        horizon_shift(horizon);
        follower->ahead -= horizon->dt;
        follower->updated = false;
    }
    follower->clock += dt;
    follower->joints = horizon_at(horizon, follower->ahead);
    if (follower->targets.any && vec3_length(vec3_sub(follower_place(follower, &follower->joints),
                                                      follower->targets.last)) < FOLLOWER_THERE)
        follower->hindrance.progress = PROGRESS_THERE;
    return horizon->steps > 0 || pursuit_is_active(follower);
}

struct phrase hindrance_describe(struct hindrance hindrance, const struct limits *limits)
{
    const bool blocked = hindrance.progress == PROGRESS_BLOCKED;
    if (hindrance.progress == PROGRESS_THERE)
        return (struct phrase){""};
    if (hindrance.limit < 0)
        return blocked ? (struct phrase){"out of reach"} : (struct phrase){"on its way"};
    struct usage usage = usage_none();
    usage.part[hindrance.limit] = hindrance.part;
    const struct phrase part = usage_part_name(&usage, limits, hindrance.limit);
    struct phrase clause;
    snprintf(clause.text, sizeof clause.text, "%s by the %s limit%s%s%s",
             blocked ? "stopped" : "slowed", constraints[hindrance.limit]->name,
             *part.text ? " (" : "", part.text, *part.text ? ")" : "");
    return clause;
}
