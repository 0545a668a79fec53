#include "control/reference.h"

#define PLAN_OFFSET_MOST (6 * DEGREE)
#define LEAN_MOST (20 * DEGREE)   /* from which a jog or a target stands the cup upright */
#define TARGETS_OVER 2.0          /* after this long without one, once the cup rests, s */
#define FADE_SPEED (7.5 * DEGREE) /* mean, rad/s */
#define FADE_TIME 0.8 /* at least: several periods of the liquid, so that it does not notice, s */

void reference_halt(struct reference *reference)
{
    reference->source = SOURCE_REST;
    reference->moving = false;
    for (int j = 0; j < MAX_JOINTS; j++)
        reference->joints.speed[j] = reference->joints.accel[j] = 0;
}

/* Adds what is left of the offset, which follows a minimum-jerk curve. False once nothing is. */
static bool fade(struct reference *reference, double dt)
{
    reference->fading = greater(reference->fading - dt, 0);
    if (reference->fading == 0)
        return false;
    const struct quintic curve =
        quintic_between((struct slopes){.value = 1}, (struct slopes){0}, reference->fade_time);
    const struct slopes left = quintic_at(&curve, reference->fade_time - reference->fading);
    for (int j = 0; j < MAX_JOINTS; j++) {
        reference->joints.angle[j] += left.value * reference->offset[j];
        reference->joints.speed[j] += left.first * reference->offset[j];
        reference->joints.accel[j] += left.second * reference->offset[j];
    }
    return true;
}

bool reference_play(struct reference *reference, const struct plan *plan,
                    const struct correction *learned)
{
    double start[MAX_JOINTS], farthest = 0;
    plan_start(plan, start);
    for (int j = 0; j < MAX_JOINTS; j++)
        farthest = greater(farthest, fabs(reference->joints.angle[j] - start[j]));
    if (farthest > PLAN_OFFSET_MOST)
        return false;
    for (int j = 0; j < MAX_JOINTS; j++)
        reference->offset[j] = reference->joints.angle[j] - start[j];
    reference->fade_time = greater(FADE_TIME, farthest / FADE_SPEED);
    reference->fading = farthest > 1e-7 ? reference->fade_time : 0;
    reference->source = SOURCE_PLAN;
    reference->ended = false;
    reference->follower.hindrance.progress = PROGRESS_THERE;
    reference->plan = plan;
    reference->learned = correction_fits(learned, plan_duration(plan)) ? learned : NULL;
    reference->until = INFINITY;
    plan_cursor_begin(&reference->cursor, plan);
    return true;
}

/* The end of a motion cancels the wave of its beginning, which a brake would leave. */
bool reference_finish(struct reference *reference)
{
    const struct plan_cursor *cursor = &reference->cursor;
    if (reference->source != SOURCE_PLAN || !reference->moving || reference->learned ||
        reference->fading > BRAKE_LEAST)
        return false;
    const struct plan_knots *motion = &reference->plan->motion;
    const struct knot_segment *segment = &motion->segments[cursor->segment];
    const struct knot *last = &motion->knots[segment->first + segment->count - 1];
    const double left = cursor->begin + last->time - cursor->time;
    if (segment->action > ACTION_NEAR || !joints_are_at_rest(&last->joints) ||
        left > lesser(BRAKE_LEAST, last->time / 2))
        return false;
    reference->until = cursor->begin + last->time;
    return true;
}

bool reference_follow(struct reference *reference, enum reference_source source,
                      const struct limits *limits, const struct payload_waves *waves)
{
    const struct pose cup = robot_cup_pose(&limits->rig->robot, reference->joints.angle);
    if (source != SOURCE_BRAKE && vec3_angle(cup.rotation.z, VEC3_UP) > LEAN_MOST)
        return false;
    const struct wave_models models = horizon_models(limits);
    struct motion_state state; /* too large to clear */
    state.joints = reference->joints;
    for (int c = 0; c < wave_case_count(&models); c++) {
        const struct wave_case of = wave_case_at(&models, c);
        state.waves.cases[c] = waves->liquids[of.liquid];
        if (!of.accurate)
            state.waves.cases[c] = slosh_fast_part(&state.waves.cases[c]);
    }
    follower_begin(&reference->follower, limits, &state);
    reference->source = source;
    reference->fading = 0;
    return true;
}

static bool follow_on(struct reference *reference, double dt)
{
    struct follower *follower = &reference->follower;
    const bool moving = follower_advance(follower, dt);
    reference->joints = follower->joints;
    return moving || (reference->source == SOURCE_TARGETS &&
                      follower->clock - follower->targets.time < TARGETS_OVER);
}

bool reference_advance(struct reference *reference, double dt)
{
    if (reference->source == SOURCE_REST)
        return false;
    if (reference->source == SOURCE_PLAN) {
        const double left = reference->until - reference->cursor.time;
        reference->ended =
            reference->ended ||
            !plan_cursor_advance(&reference->cursor, reference->plan, lesser(dt, left)) ||
            left <= dt;
        reference->joints = reference->cursor.joints;
    } else {
        reference->ended = !follow_on(reference, dt);
    }
    reference->moving = !joints_are_at_rest(&reference->joints);
    if (reference->source == SOURCE_PLAN && reference->learned)
        correction_add(reference->learned, reference->cursor.time, &reference->joints);
    if (fade(reference, dt) || !reference->ended)
        return true;
    reference_halt(reference);
    return false;
}
