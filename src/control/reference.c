#include "control/reference.h"

#define PLAN_OFFSET_MOST (6 * DEGREE)
#define JOG_OFFSET_MOST (20 * DEGREE)
#define FADE_SPEED (7.5 * DEGREE) /* mean, rad/s */
#define FADE_TIME 0.8 /* at least: several periods of the liquid, so that it does not notice, s */

void reference_halt(struct reference *reference)
{
    reference->source = SOURCE_REST;
    reference->moving = false;
    for (int j = 0; j < JOINTS; j++)
        reference->joints.speed[j] = reference->joints.accel[j] = 0;
}

/* Hands over to a source that starts at rest on `start`, unless that is too far away. */
static bool set_out(struct reference *reference, enum reference_source source,
                    const double start[MAX_JOINTS])
{
    double farthest = 0;
    for (int j = 0; j < JOINTS; j++)
        farthest = greater(farthest, fabs(reference->joints.angle[j] - start[j]));
    if (farthest > (source == SOURCE_JOG ? JOG_OFFSET_MOST : PLAN_OFFSET_MOST))
        return false;
    for (int j = 0; j < JOINTS; j++)
        reference->offset[j] = reference->joints.angle[j] - start[j];
    reference->fade_time = greater(FADE_TIME, farthest / FADE_SPEED);
    reference->fading = farthest > 1e-7 ? reference->fade_time : 0;
    reference->source = source;
    reference->ended = false;
    return true;
}

/* Adds what is left of the offset, which follows a minimum-jerk curve. False once nothing is. */
static bool fade(struct reference *reference, double dt)
{
    reference->fading = greater(reference->fading - dt, 0);
    if (reference->fading == 0)
        return false;
    double u = reference->fading / reference->fade_time;
    double left = u * u * u * (10 + u * (6 * u - 15));
    double rate = -30 * square(u * (1 - u)) / reference->fade_time;
    double accel = 60 * u * (1 - u) * (1 - 2 * u) / square(reference->fade_time);
    for (int j = 0; j < JOINTS; j++) {
        reference->joints.angle[j] += left * reference->offset[j];
        reference->joints.speed[j] += rate * reference->offset[j];
        reference->joints.accel[j] += accel * reference->offset[j];
    }
    return true;
}

bool reference_play(struct reference *reference, const struct plan *plan)
{
    double start[MAX_JOINTS];
    plan_start(plan, start);
    if (!set_out(reference, SOURCE_PLAN, start))
        return false;
    plan_cursor_begin(&reference->cursor, plan);
    return true;
}

bool reference_jog(struct reference *reference, const struct carrier *carrier, struct vec3 further)
{
    bool first = reference->source != SOURCE_JOG;
    struct jog jog = reference->jog;
    if ((first && !jog_begin(&jog, carrier, &reference->joints)) ||
        !jog_further(&jog, carrier, further) ||
        (first && !set_out(reference, SOURCE_JOG, jog.joints.angle)))
        return false;
    reference->jog = jog;
    reference->ended = false;
    return true;
}

void reference_brake(struct reference *reference, const struct carrier *carrier)
{
    brake_begin(&reference->brake, carrier, &reference->joints);
    reference->source = SOURCE_BRAKE;
    reference->ended = false;
    reference->fading = 0;
}

bool reference_advance(struct reference *reference, const struct carrier *carrier,
                       const struct plan *plan, double dt)
{
    bool ended = reference->ended;
    switch (reference->source) {
    case SOURCE_REST:
        return false;
    case SOURCE_PLAN:
        ended = ended || !plan_cursor_advance(&reference->cursor, plan, carrier->rig, dt);
        reference->joints = reference->cursor.joints;
        break;
    case SOURCE_JOG:
        ended = ended || !jog_advance(&reference->jog, carrier, dt);
        reference->joints = reference->jog.joints;
        break;
    case SOURCE_BRAKE:
        ended = !brake_advance(&reference->brake, carrier, dt);
        reference->joints = reference->brake.joints;
        break;
    }
    reference->ended = ended;
    reference->moving = !joints_are_at_rest(&reference->joints);
    if (fade(reference, dt) || !ended)
        return true;
    reference_halt(reference);
    return false;
}
