/*
 * Sequential convex programming. Each round makes the arm and the liquid linear about the curve,
 * and takes the step that best trades the goal against the step's own size, within the limits.
 *
 * It first explores, on few samples and with bold steps, each of which may break the limits a
 * little for the next to mend. It then settles, on more samples and with ever shorter steps, until
 * the fine check passes the curve.
 */
#include "plan/optimal/search.h"

#include "plan/check.h"
#include "plan/optimal/step.h"

enum { EXPLORING_ROUNDS = 40, SETTLING_ROUNDS = 12, MOST_STALLS = 4 };

/* From one sample to the next, the first mode swings through this, rad. */
#define COARSE_SWING 0.35
#define FINE_SWING 0.2

#define LEAST_GAIN 2e-3  /* of the duration, in one round */
#define BOLD_EXCESS 0.08 /* that a step may leave while exploring */
#define LONGEST_STEP 0.4 /* rad */
#define LEAST_CAUTION 0.1
#define MOST_CAUTION 300.0

struct search {
    struct problem problem;
    struct bounds limits;
    struct program program;
    double caution;
    double excess, excesses[LIMITS]; /* of the curve: the greatest, and at each limit */
};

static void evaluate(struct search *search)
{
    struct problem *problem = &search->problem;
    optimal_problem_evaluate(problem);
    optimal_limits_update(&search->limits, problem);
    search->excess = optimal_find_excess(&search->limits, problem, search->excesses);
}

/* Raises the level, if need be, to that of the curve's waves. */
static void raise_level(struct search *search)
{
    double wave = search->excesses[LIMIT_WAVE] / excess_weights[LIMIT_WAVE];
    double residual = search->excesses[LIMIT_RESIDUAL] / excess_weights[LIMIT_RESIDUAL];
    search->limits.level += level_unit(&search->limits) * greater(wave, residual);
}

static void resample(struct search *search, double swing)
{
    struct problem *problem = &search->problem;
    int before = problem->count;
    optimal_problem_resample(problem, swing);
    if (problem->count == before)
        return;
    for (int i = 0; i < search->program.cuts.count; i++) {
        struct cut *cut = &search->program.cuts.at[i];
        int sample = (cut->sample * problem->count + before / 2) / before;
        if (cut->limit != LIMIT_RESIDUAL)
            cut->sample = sample < problem->count ? sample : problem->count - 1;
    }
    evaluate(search);
}

static bool take_step(struct search *search, double tolerance)
{
    struct curve *curve = &search->problem.curve;
    const double *step = search->program.step;
    int count = curve_unknowns(curve);
    if (task_cancelled(search->problem.task))
        return false;
    optimal_problem_linearise(&search->problem);
    if (!optimal_find_step(&search->program, search->caution, tolerance))
        return false;
    double longest = LONGEST_STEP;
    for (int i = 0; i < count; i++)
        longest = greater(longest, fabs(step[i]));
    double share = LONGEST_STEP / longest;
    for (int i = 0; i < count; i++)
        curve->points[FIXED_POINTS + i / JOINTS][i % JOINTS] += share * step[i];
    double goal = clamp(share * step[count + UNKNOWN_GOAL], -0.9, 1);
    if (stretches(&search->problem))
        curve->duration *= 1 + goal;
    else
        search->limits.level += goal * level_unit(&search->limits);
    evaluate(search);
    return isfinite(curve->duration + step[0]);
}

/* Steps grow until the model's error spoils half their gain, or breaks some limit by too much. */
static void adapt_caution(struct search *search, double expected_gain)
{
    double rashness = greater(sqrt(search->excess / BOLD_EXCESS),
                              2 * optimal_excess_cost(&search->program) / expected_gain);
    search->caution = clamp(search->caution * clamp(rashness, 0.5, 2), LEAST_CAUTION, MOST_CAUTION);
}

/* False if the limits cannot all hold, or the search was cancelled. */
static bool explore(struct search *search)
{
    double least_excess = INFINITY;
    int stalls = 0;
    for (int round = 0; round < EXPLORING_ROUNDS && stalls < MOST_STALLS; round++) {
        if (!take_step(search, 10 * EXCESS_ALLOWED))
            return false;
        double excess = optimal_unavoidable_excess(&search->program);
        stalls = excess > 2 * EXCESS_ALLOWED && excess > 0.9 * least_excess ? stalls + 1 : 0;
        least_excess = excess > EXCESS_ALLOWED ? lesser(least_excess, excess) : INFINITY;
        /* A gain that is small only because of caution is no reason to stop. */
        double gain = optimal_step_size(&search->program);
        if (gain * greater(1, search->caution / 3) < LEAST_GAIN)
            return excess < 10 * EXCESS_ALLOWED;
        adapt_caution(search, gain);
        resample(search, COARSE_SWING);
    }
    return stalls < MOST_STALLS;
}

static bool settle(struct search *search, struct piece *piece)
{
    struct problem *problem = &search->problem;
    resample(search, FINE_SWING);
    for (int round = 0; round < SETTLING_ROUNDS; round++) {
        curve_to_track(&problem->curve, &piece->track);
        /* With a given duration the check passes any wave, so the samples must vouch for it. */
        bool calm = stretches(problem) || (round > 0 && search->excess <= 3 * EXCESS_ALLOWED &&
                                           search->excesses[LIMIT_HEAVE] <= EXCESS_ALLOWED);
        if (check_piece(problem->task, piece) && calm)
            return true;
        optimal_liquid_correct(problem, piece->liquid);
        optimal_limits_tighten(&search->limits, problem, &piece->usage,
                               stretches(problem) ? LIMITS : LIMIT_WAVE);
        search->caution = lesser(3 * search->caution, MOST_CAUTION);
        if (!take_step(search, EXCESS_ALLOWED / 2))
            return false;
    }
    return false;
}

bool optimal_search(const struct task *task, const struct curve *seed, struct piece *piece)
{
    struct search search = {.caution = 1};
    optimal_problem_init(&search.problem, task, seed, COARSE_SWING);
    optimal_limits_init(&search.limits, &search.problem);
    search.limits.level = stretches(&search.problem) ? 1 : 0;
    optimal_program_init(&search.program, &search.problem, &search.limits);
    evaluate(&search);
    if (!stretches(&search.problem))
        raise_level(&search);
    bool passed = explore(&search) && settle(&search, piece);
    optimal_program_free(&search.program);
    optimal_limits_free(&search.limits);
    optimal_problem_free(&search.problem);
    return passed;
}
