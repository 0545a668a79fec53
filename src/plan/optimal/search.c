/*
 * Sequential quadratic programming with an exact penalty, and damping in place of a trust region.
 * Each round makes the arm and the liquid linear about the spline, and takes the step that best
 * trades the goal against the step's own size, within the limits.
 *
 * It goes from coarse to fine: first with half the spans and the fast liquid, in bold steps that
 * may each break the limits a little for the next to mend. It ends with ever shorter steps, until
 * the check passes the result.
 */
#include "plan/optimal/search.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "plan/check.h"
#include "plan/optimal/step.h"

enum { EXPLORING_ROUNDS = 50, SETTLING_ROUNDS = 14, MOST_STALLS = 4, MOST_HALVINGS = 3 };

/* Of the linear model for cuts, in one round. The next round finds the rest. */
enum { EXPLORING_SCANS = 6, SETTLING_SCANS = 10 };

#define BOLD_VIOLATION 0.3 /* that a step may leave while exploring */
#define RASH_VIOLATION 0.5 /* a step that leaves more, and more than it found, is halved */
#define LONGEST_STEP 0.4   /* rad */
#define LEAST_DAMPING 0.4
#define MOST_DAMPING 300.0
#define CUSHION 0.15        /* of the excess of a wave: about what mending it will leave */
#define FIRST_RESIDUAL 4.0  /* times its limit, which is about the limit on the wave */
#define LONGEST_SWING 400.0 /* of the main mode, rad; a longer step needs too many samples */
#define MOST_JACOBIAN 2e7   /* samples x columns x waves; about 500 MB */

/* After a step with less than both of these, the Jacobians are good enough to use again. */
#define SMALL_GAIN 0.002
#define SMALL_VIOLATION 0.01
struct stage {
    double spans;      /* as a share of the final number */
    double swing;      /* of the main mode from one sample to the next, rad */
    bool accurate;     /* the accurate liquid runs too */
    double least_gain; /* of the duration in one round, to go on */
};

static const struct stage coarse = {0.5, 0.4, false, 0.01};
static const struct stage fine = {1, 0.3, true, 0.005};

struct search {
    struct problem problem;
    struct program program;
    double damping;
    double shortened;      /* the share of its duration that the last step took off */
    struct scan violation; /* of the spline itself */
};

static double usual_aim(enum limit limit)
{
    return 0.998 - VIOLATION_ALLOWED / constraints[limit]->weight;
}

static void find_violations(struct search *search)
{
    search->violation = (struct scan){0};
    sloshing_scan(&search->problem, &search->violation);
    bounds_scan(&search->problem, &search->violation);
}

static double use_beyond_aim(const struct search *search, enum limit limit)
{
    return search->violation.worst[limit] / constraints[limit]->weight;
}

static struct search *search_begin(const struct task *task, const struct trajectory *seed,
                                   int spans, struct stage stage)
{
    struct search *search = allocated(malloc(sizeof *search));
    struct problem *problem = &search->problem;
    struct wave_models models = task->models;
    const double swing = payload_main_mode(models.payload).frequency * trajectory_duration(seed);
    models.accurate = stage.accurate && models.accurate;
    spans = (int)ceil(stage.spans * spans);
    problem_init(problem, task, seed, spans,
                 (int)clamp(ceil(swing / spans / stage.swing), 2, MOST_PER_SPAN));
    problem->sloshing = sloshing_create(problem, &models);
    problem->level = stretches(problem) ? 1 : 0;
    for (enum limit limit = 0; limit < LIMITS; limit++)
        problem->aim[limit] = usual_aim(limit);
    program_init(&search->program, problem);
    search->damping = 1;
    search->program.gain = INFINITY;
    problem_evaluate(problem);
    find_violations(search);
    if (!stretches(problem)) {
        problem->level = level_unit(problem) * greater(use_beyond_aim(search, LIMIT_WAVE),
                                                       use_beyond_aim(search, LIMIT_RESIDUAL));
        find_violations(search);
    }
    return search;
}

static void search_end(struct search *search)
{
    program_free(&search->program);
    problem_free(&search->problem);
    free(search);
}

/* Replaces the search by that of another stage, which starts from its spline and active cuts. */
static struct search *refine(struct search *old, int spans, struct stage stage)
{
    struct trajectory knots = {0};
    problem_knots(&old->problem, &knots);
    /* The old one goes first, so that its memory is used again. */
    const struct task *task = old->problem.task;
    const double damping = old->damping, old_count = old->problem.count;
    const struct cuts cuts = old->program.cuts;
    old->program.cuts.at = NULL;
    search_end(old);

    struct search *search = search_begin(task, &knots, spans, stage);
    trajectory_free(&knots);
    search->damping = damping;
    const double count = search->problem.count;
    for (struct cut *cut = cuts.at; cut < cuts.at + cuts.count; cut++) {
        if (cut->limit != LIMIT_RESIDUAL)
            cut->sample = (int)lesser(round(cut->sample * count / old_count), count - 1);
        search->program.cuts.at[search->program.cuts.count++] = *cut;
    }
    free(cuts.at);
    return search;
}

/* With a backtracking line search, against steps that the linear model gets badly wrong. */
static bool take_step(struct search *search, double tolerance, int scans)
{
    struct problem *problem = &search->problem;
    const double *step = search->program.step;
    if (task_cancelled(problem->task))
        return false;
    if (!(search->program.gain < SMALL_GAIN && search->violation.most < SMALL_VIOLATION))
        problem_linearise(problem);
    if (!program_solve(&search->program, search->damping, tolerance, scans))
        return false;
    double longest = LONGEST_STEP, points[(MOST_SPANS + FIXED_POINTS) * MAX_JOINTS];
    for (int column = 0; column < problem->columns; column++)
        longest = greater(longest, fabs(step[column]));
    const size_t size = spline_points(&problem->spline) * sizeof *points * problem->spline.width;
    const double duration = problem->spline.length, level = problem->level;
    const double tolerable = greater(search->violation.most, RASH_VIOLATION);
    memcpy(points, problem->spline.points, size);
    for (int halvings = 0;
         halvings == 0 || (search->violation.most > tolerable && halvings <= MOST_HALVINGS);
         halvings++) {
        memcpy(problem->spline.points, points, size);
        problem->spline.length = duration;
        problem->level = level;
        problem_take_step(problem, step, ldexp(LONGEST_STEP / longest, -halvings));
        if (!isfinite(problem->spline.length + step[0]))
            return false;
        problem_evaluate(problem);
        find_violations(search);
    }
    search->shortened = 1 - problem->spline.length / duration;
    return true;
}

/* Less damping while the model's error costs under half the gain, and no limit is far off. */
static void adapt_damping(struct search *search)
{
    const double rashness =
        greater(sqrt(search->violation.most / BOLD_VIOLATION),
                2 * program_violation_cost(&search->program) / search->program.gain);
    search->damping = clamp(search->damping * clamp(rashness, 0.5, 2), LEAST_DAMPING, MOST_DAMPING);
}

/* False if the limits cannot all hold, or the search was cancelled. */
static bool explore(struct search *search, double least_gain)
{
    double least_violation = INFINITY;
    int stalls = 0;
    for (int round = 0; round < EXPLORING_ROUNDS && stalls < MOST_STALLS; round++) {
        const double tolerance =
            clamp(0.1 * search->violation.most, 10 * VIOLATION_ALLOWED, BOLD_VIOLATION / 10);
        if (!take_step(search, tolerance, EXPLORING_SCANS))
            return false;
        const double violation = search->program.violation;
        stalls =
            violation > 2 * VIOLATION_ALLOWED && violation > 0.9 * least_violation ? stalls + 1 : 0;
        least_violation =
            violation > VIOLATION_ALLOWED ? lesser(least_violation, violation) : INFINITY;
        /* A gain that is small only because of damping is no reason to stop. */
        if (search->program.gain * greater(1, search->damping / 3) < least_gain &&
            search->shortened < 1.5 * least_gain)
            return violation < 10 * VIOLATION_ALLOWED;
        adapt_damping(search);
    }
    return stalls < MOST_STALLS;
}

/* Aims lower at each limit that is more broken in the check than at the samples. */
static void learn_from_check(struct search *search, const struct segment *checked)
{
    struct problem *problem = &search->problem;
    sloshing_correct(problem, checked->waves);
    find_violations(search);
    for (enum limit limit = 0; limit < LIMITS; limit++) {
        const unsigned set = LIMIT_BIT(limit) & task_limits(problem->task);
        const double excess = checked->usage.of[limit] - usual_aim(limit);
        if (set && !usage_holds(&checked->usage, set))
            problem->aim[limit] *= 1 - clamp(excess - use_beyond_aim(search, limit), 0, 0.1) -
                                   (set & WAVE_LIMITS ? CUSHION * lesser(excess, 0.3) : 0);
    }
}

static bool settle(struct search *search, struct segment *segment)
{
    struct problem *problem = &search->problem;
    for (int round = 0; round < SETTLING_ROUNDS; round++) {
        /* A step that could not meet the limits is not helped by being shorter. */
        if (round == 0 || search->program.violation <= 2 * VIOLATION_ALLOWED)
            search->damping = lesser(3 * search->damping, MOST_DAMPING);
        if (!take_step(search, VIOLATION_ALLOWED, SETTLING_SCANS))
            return false;
        /* With a given duration the check passes any wave, so the samples must vouch for it. */
        const bool calm =
            stretches(problem) || (search->violation.most <= 3 * VIOLATION_ALLOWED &&
                                   search->violation.worst[LIMIT_HEAVE] <= VIOLATION_ALLOWED);
        problem_trajectory(problem, &segment->trajectory);
        const bool ok = check_segment(problem->task, segment);
        if (ok && calm)
            return true;
        if (search->program.violation > 20 * VIOLATION_ALLOWED)
            return false;
        learn_from_check(search, segment);
    }
    return false;
}

bool optimal_search(const struct task *task, const struct trajectory *seed, int spans,
                    struct segment *segment)
{
    struct search *search = search_begin(task, seed, spans, coarse);
    if (stretches(&search->problem) && !task->thorough) {
        /* A large change of duration turns the phase of what is left beyond any linear model. */
        search->problem.aim[LIMIT_RESIDUAL] *= FIRST_RESIDUAL;
        explore(search, 2 * coarse.least_gain);
        search->problem.aim[LIMIT_RESIDUAL] /= FIRST_RESIDUAL;
        find_violations(search);
    }
    explore(search, coarse.least_gain); /* where too few spans fail, more may not */
    bool passed = isfinite(search->program.step[0]) &&
                  optimal_is_within_reach(task, search->problem.spline.length, spans);
    if (passed) {
        search = refine(search, spans, fine);
        passed = explore(search, fine.least_gain) && settle(search, segment);
    }
    search_end(search);
    return passed;
}

bool optimal_is_within_reach(const struct task *task, double duration, int spans)
{
    const double swing = duration * payload_main_mode(task->models.payload).frequency;
    const int width = task->joint_path ? 1 : task->limits.rig->robot.joint_count;
    return spans <= MOST_SPANS && swing <= LONGEST_SWING &&
           swing / fine.swing * spans * width * wave_case_count(&task->models) <= MOST_JACOBIAN;
}
