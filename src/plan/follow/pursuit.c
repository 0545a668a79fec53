/* The follower with a target: what it asks of each update, and what it makes of the result. */
#include "plan/follow/modes.h"

#define MOST_PULL 0.3    /* a target further than this pulls no harder, m */
#define LEAST_PULL 0.005 /* nor does one that is blocked, so the cup does not lean at it, m */
#define SLIGHT 0.02      /* an approach slower than this has stalled, m/s */
#define MEMORY 0.05      /* of that speed, s */
#define STALL 0.1        /* for this long, and the target is out of reach, s */
#define GAIN 5e-5        /* the least that is worth going on for, m */
#define QUIET 0.4        /* share of the horizon without such a gain, after which it plays out */
#define EDGE 0.97        /* a limit that is used this much is what holds the cup back */
#define WAVE_EDGE 0.9    /* the same for the wave, of which more is kept in hand */

#define SMALL_STEP 0.02  /* the shortfall that the trust region's weights are for, m */
#define HEDGE 1.4        /* on the cup's speed, for each metre to go: a target may jump back, s/m */
#define HEDGED 0.25      /* up to this far, m */
#define SETTLING 100.0   /* on the last of the miss at the end, so that the cup rests exactly */
#define JOG_DAMPING 0.15 /* on the cup's speed, so that a jog does not overshoot, s */
#define HOMING 0.008     /* m; keeps a stretched elbow bent by about 0.2 rad */
#define CURVATURE 0.1    /* of the cup's place by the joints' angles, m/rad^2 */

/* A rattling arm raises waves that no model foresees. These were set by bench-live. */
#define UNEASY 0.4       /* the bound on spill risk from which it is driven more gently */
#define WARINESS 12.0    /* growth of the logarithm of its effort's weights, with that risk */
#define MOST_WARY 60.0   /* factor on those weights */
#define PATIENCE 20.0    /* factor on QUIET: a wary cup may overshoot, and come back late */
#define UNREST_MEMORY 10 /* about as long as a wave in water lasts, s */

/* Only an exact arm can trade on the wave's timing. A soft one is kept slosh-free and smooth. */
static const struct weights exact_weights = {.side = 1.2,
                                             .heave = 0.01,
                                             .tilt = 60,
                                             .effort = {0, 0.001, 0.003, 0.005},
                                             .side_change = 0.9,
                                             .heave_change = 0.2,
                                             .change = {0.01, 0, 0.06}};
static const struct weights soft_weights = {.side = 2,
                                            .heave = 0.3,
                                            .tilt = 60,
                                            .effort = {0, 0.001, 0.07, 0.12},
                                            .side_change = 0.9,
                                            .heave_change = 0.2,
                                            .change = {0.01, 0, 0.06}};

void follower_heed(struct follower *follower, double risk, double dt)
{
    if (!follower->limits.rig->exact)
        follower->unrest = greater(risk, follower->unrest * (1 - dt / UNREST_MEMORY));
}

static double wariness(const struct follower *follower)
{
    return clamp(exp(WARINESS * (follower->unrest - UNEASY)), 1, MOST_WARY);
}

/* `distance` is the cup's from the target, and `shortfall` that of the horizon's end. A
 * `standing` target is at rest. */
static struct weights weights_of(const struct follower *follower, double distance, double shortfall,
                                 bool standing)
{
    struct weights weights =
        follower->limits.rig->exact && !follower->jogged ? exact_weights : soft_weights;
    weights.effort[ORDER_ACCEL] *= wariness(follower);
    weights.effort[ORDER_JERK] *= wariness(follower);
    const double pull = follower->pursuit.pull;
    weights.miss = sqrt(pull / greater(shortfall, pull)); /* Huber's loss, by reweighting */
    weights.end = standing && shortfall < FOLLOWER_THERE ? SETTLING : 0;
    weights.speed =
        HEDGE * weights.miss * lesser(distance, HEDGED) + (follower->jogged ? JOG_DAMPING : 0);
    const double narrowing = clamp(sqrt(lesser(shortfall, pull) / SMALL_STEP), 0.45, 4);
    weights.side_change *= narrowing;
    weights.change[ORDER_ACCEL] *= narrowing;
    /*
     * An arm that strains for its target is drawn back towards its first posture, and so keeps the
     * bend of its elbow. The damping stands in for the curvature that Gauss-Newton leaves out.
     */
    const double strain = lesser(shortfall, LEAST_PULL);
    weights.effort[ORDER_ANGLE] = sqrt(HOMING * strain);
    weights.change[ORDER_ANGLE] += sqrt(CURVATURE * strain);
    return weights;
}

static struct hindrance hindrance_of(enum progress progress, const struct usage *usage)
{
    const enum limit limit = usage_worst(usage, ALL_LIMITS);
    const bool binds = usage->of[limit] > (limit == LIMIT_WAVE ? WAVE_EDGE : EDGE);
    return (struct hindrance){progress, binds ? (int)limit : -1, usage->part[limit]};
}

/* The cup is blocked by a limit that the horizon's end is on, or else by the arm's reach. */
static struct hindrance find_hindrance(const struct follower *follower, const struct usage *usage)
{
    struct instant end;
    struct usage at_end = usage_none();
    instant_init(&end, &follower->limits, &follower->horizon.at[follower->horizon.steps], NULL);
    usage_measure(&at_end, &follower->limits, ARM_LIMITS, &end);
    const struct hindrance block = hindrance_of(PROGRESS_BLOCKED, &at_end);
    const bool blocked = follower->pursuit.stalled > (block.limit < 0 ? STALL : 0);
    if (!blocked && follower->unrest > UNEASY)
        return (struct hindrance){PROGRESS_ON_ITS_WAY, LIMIT_WAVE, -1};
    return blocked ? block : hindrance_of(PROGRESS_ON_ITS_WAY, usage);
}

bool pursuit_is_active(const struct follower *follower)
{
    const struct horizon *horizon = &follower->horizon;
    return follower->targets.any &&
           follower->pursuit.quiet <= QUIET * FOLLOWER_SPANS * horizon->span_steps * horizon->dt;
}

void pursuit_update(struct follower *follower, double elapsed)
{
    struct pursuit *pursuit = &follower->pursuit;
    const struct target_guess guess = target_guess(&follower->targets, follower->clock);
    const struct vec3 goal = vec3_add_scaled(guess.place, guess.velocity, LOOK_AHEAD);
    const struct vec3 way = vec3_sub(goal, follower_end(follower));
    const double moved = vec3_length(vec3_sub(goal, pursuit->goal)), shortfall = vec3_length(way);
    const double wary = wariness(follower);
    pursuit->quiet += wary > 1 && shortfall > FOLLOWER_THERE ? elapsed / PATIENCE : elapsed;
    if (moved > GAIN || shortfall < pursuit->nearest - GAIN) {
        pursuit->quiet = 0;
        pursuit->nearest = shortfall;
        pursuit->goal = goal;
    }
    if (!pursuit_is_active(follower))
        return;
    pursuit->pull = clamp(pursuit->pull * (pursuit->stalled > 0 ? 0.8 : 1.3) + moved,
                          wary * LEAST_PULL, MOST_PULL);
    const double distance =
        vec3_length(vec3_sub(guess.place, follower_place(follower, &follower->joints)));
    horizon_extend(&follower->horizon, FOLLOWER_SPANS);
    const struct improvement done = follower_improve(
        follower, (struct objective){
                      weights_of(follower, distance, shortfall, vec3_length(guess.velocity) < GAIN),
                      guess.place, .velocity = guess.velocity});

    const double left = vec3_length(vec3_sub(goal, follower_end(follower)));
    pursuit->approach +=
        (shortfall - left - pursuit->approach * elapsed) / greater(MEMORY, elapsed);
    const bool stalls = left > FOLLOWER_THERE && pursuit->approach * wary < SLIGHT;
    pursuit->stalled = stalls ? pursuit->stalled + elapsed : 0;
    follower->hindrance = find_hindrance(follower, &done.usage);
}
