/* The follower without a target: a horizon that keeps its end, and is drawn to where it began. */
#include "plan/follow/modes.h"

#define LONGEST 4.0       /* s */
#define NIMBLE_STOP 0.548 /* the most that an exact arm with such joints needs, s */
#define LONGER 1.4        /* the second attempt, if the first is too short */
#define CALM 0.2          /* a spill risk that is not worth a longer stop to lower */

enum {
    FIRST_UPDATES = 3, /* before the first step, to turn a plain stop into a slosh-free one */
    PATIENCE = 9,      /* steps for which a limit may be broken before the stop is begun again */
    POLISHING = 14,    /* steps after which it is left as it is */
    LEAST_SPANS = 4,   /* with fewer left there is nothing to choose */
};

/*
 * A lean at the wrist's limit takes away a speed that grows with the cube of the time. That speed
 * includes what the cup will still gain as it leans back. An exact arm may also use the wave's
 * allowance, which from its top speed saves more. The factors are from stops of many moves.
 */
double brake_duration(const struct limits *limits, const struct instant *from)
{
    const struct robot *robot = &limits->rig->robot;
    const struct vec3 axis = from->cup.pose.rotation.z;
    const struct vec3 gain = vec3_add_scaled(vec3_scale(vec3_across(axis, VEC3_UP), 0.2),
                                             vec3_cross(from->cup.spin, axis), 0.02);
    const double speed = vec3_length(vec3_add_scaled(from->cup.velocity, gain, GRAVITY));
    const double wrist = robot->limits.accel[robot->joint_count - 1];
    double time = greater(cbrt(80 * speed / (GRAVITY * wrist)), BRAKE_LEAST);
    if (limits->rig->exact)
        time = lesser(time, NIMBLE_STOP * cbrt(NIMBLE / wrist));
    for (int j = 0; j < robot->joint_count; j++)
        time = greater(time, 1.5 * fabs(from->joints.speed[j]) / robot->limits.accel[j] +
                                 2 * fabs(from->joints.accel[j]) / robot->limits.jerk[j]);
    return lesser(time, LONGEST);
}

static struct objective objective_of(const struct follower *follower)
{
    struct objective objective = {{.effort = {0, 0.005, 0.015, 0.04}, .change = {0.02, 0, 0.005}},
                                  follower->origin,
                                  .heed = HEED_JOINTS};
    if (follower->hanging) {
        objective.weights.miss = 0.05;
        objective.weights.side = 1;
        objective.weights.heave = 0.04;
        objective.weights.tilt = 300;
        objective.weights.side_change = 0.1;
        objective.weights.heave_change = 0.05;
    }
    return objective;
}

/* Whether the stop adds more wave than is worth its haste, or breaks one of the arm's limits. */
static bool is_too_short(const struct follower *follower, const struct usage *usage)
{
    const struct limits *limits = &follower->limits;
    return !usage_holds(usage, ARM_LIMITS) ||
           (limits->payload &&
            usage->of[LIMIT_WAVE] * limits->of.wave >
                follower->first_wave + CALM * payload_freeboard(limits->payload));
}

void brake_update(struct follower *follower)
{
    struct horizon *horizon = &follower->horizon;
    if (follower->polished >= POLISHING || horizon_spans(horizon) < LEAST_SPANS)
        return;
    if (follower->polished == 0 && follower->lengthened) {
        follower->joints = horizon->at[0];
        follower->damping = 1;
        follower_lay_out(follower, lesser(LONGER * horizon->steps * horizon->dt, LONGEST));
    }
    struct objective objective = objective_of(follower);
    /* The first is convex, so the joints' limits hold from then on, whatever else cannot. */
    for (int i = 0; follower->polished == 0 && i < FIRST_UPDATES; i++) {
        follower_improve(follower, objective);
        objective.heed = HEED_INSTANTS;
    }
    /* The wave is known at one frequency only, and its planes need a narrow trust region. */
    objective.heed = HEED_WAVE;
    if (follower->limits.payload) {
        objective.weights.side_change = 4;
        objective.weights.heave_change = 1;
        objective.weights.change[ORDER_ACCEL] = 0.15;
    }
    const struct usage usage = follower_improve(follower, objective).usage;
    follower->polished = usage_holds(&usage, ALL_LIMITS) ? POLISHING : follower->polished + 1;
    if (follower->polished == PATIENCE && !follower->lengthened && is_too_short(follower, &usage)) {
        follower->lengthened = true;
        follower->polished = 0;
    }
}
