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

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "plan/check.h"
#include "plan/optimal/step.h"

enum { EXPLORING_ROUNDS = 40, SETTLING_ROUNDS = 12, MOST_STALLS = 4 };

static double P(const char *n, double d)
{
    const char *e = getenv(n);
    return e ? atof(e) : d;
}

#define BOLD_VIOLATION P("BOLD", 0.08) /* that a step may leave while exploring */
#define LONGEST_STEP 0.4               /* rad */
#define LEAST_DAMPING P("LD", 0.1)
#define MOST_DAMPING 300.0
#define LONGEST_SWING 400.0 /* of the main mode, rad; a longer step needs too many samples */
#define MOST_JACOBIAN 2e7   /* samples x columns x waves; about 500 MB */

struct stage {
    double spans;      /* as a share of the final number */
    double swing;      /* of the main mode from one sample to the next, rad */
    bool accurate;     /* the accurate liquid runs too */
    double least_gain; /* of the duration in one round, to go on */
};

struct search {
    struct problem problem;
    struct program program;
    double damping;
    double violation, violations[LIMITS]; /* of the spline: the greatest, and at each limit */
};

static double usual_aim(enum limit limit)
{
    return 0.998 - VIOLATION_ALLOWED / constraints[limit]->weight;
}

static void find_violations(struct search *search)
{
    struct scan scan = {0};
    sloshing_scan(&search->problem, &scan);
    bounds_scan(&search->problem, &scan);
    search->violation = 0;
    for (enum limit limit = 0; limit < LIMITS; limit++) {
        search->violations[limit] = scan.worst[limit];
        search->violation = greater(search->violation, scan.worst[limit]);
    }
}

static double use_beyond_aim(const struct search *search, enum limit limit)
{
    return search->violations[limit] / constraints[limit]->weight;
}

static int per_span_for(const struct task *task, double duration, int spans, double swing)
{
    const double whole = payload_main_mode(task->models.payload).frequency * duration;
    return (int)clamp(ceil(whole / spans / swing), 2, MOST_PER_SPAN);
}

static struct search *search_begin(const struct task *task, const struct trajectory *seed,
                                   int spans, const struct stage *stage)
{
    struct search *search = allocated(malloc(sizeof *search));
    struct problem *problem = &search->problem;
    struct wave_models models = task->models;
    models.accurate = stage->accurate && models.accurate;
    spans = (int)ceil(stage->spans * spans);
    problem_init(problem, task, seed, spans,
                 per_span_for(task, trajectory_duration(seed), spans, stage->swing));
    problem->sloshing = sloshing_create(problem, &models);
    problem->level = stretches(problem) ? 1 : 0;
    for (enum limit limit = 0; limit < LIMITS; limit++)
        problem->aim[limit] = usual_aim(limit);
    program_init(&search->program, problem);
    search->damping = 1;
    problem_evaluate(problem);
    if (!stretches(problem)) {
        find_violations(search);
        problem->level = level_unit(problem) * greater(use_beyond_aim(search, LIMIT_WAVE),
                                                       use_beyond_aim(search, LIMIT_RESIDUAL));
    }
    return search;
}

static void search_end(struct search *search)
{
    program_free(&search->program);
    problem_free(&search->problem);
    free(search);
}

/* Replaces the search by that of the next stage, which starts from its spline and active cuts. */
static struct search *refine(struct search *coarse, int spans, const struct stage *stage)
{
    struct trajectory knots = {0};
    problem_knots(&coarse->problem, &knots);
    struct search *fine = search_begin(coarse->problem.task, &knots, spans, stage);
    trajectory_free(&knots);
    fine->damping = coarse->damping;
    struct cuts *cuts = &fine->program.cuts;
    for (; cuts->count < coarse->program.cuts.count; cuts->count++) {
        struct cut cut = coarse->program.cuts.at[cuts->count];
        if (cut.limit != LIMIT_RESIDUAL)
            cut.sample =
                (int)lesser(round((double)cut.sample * fine->problem.count / coarse->problem.count),
                            fine->problem.count - 1);
        cuts->at[cuts->count] = cut;
    }
    search_end(coarse);
    return fine;
}

static bool take_step(struct search *search, double tolerance)
{
    struct problem *problem = &search->problem;
    const double *step = search->program.step;
    if (task_cancelled(problem->task))
        return false;
    problem_linearise(problem);
    if (!program_solve(&search->program, search->damping, tolerance))
        return false;
    double longest = LONGEST_STEP;
    for (int column = 0; column < problem->columns; column++)
        longest = greater(longest, fabs(step[column]));
    problem_take_step(problem, step, LONGEST_STEP / longest);
    if (!isfinite(problem->spline.length + step[0]))
        return false;
    problem_evaluate(problem);
    find_violations(search);
    if (getenv("V")) {
        int w = 0;
        for (int l = 0; l < LIMITS; l++)
            if (search->violations[l] > search->violations[w])
                w = l;
        fprintf(stderr,
                "sp %d n %d T %.4f lvl %.3f damp %.2f gain %.4f viol %.4f %s unav %.4f cuts %d\n",
                problem->spline.spans, problem->count, problem->spline.length, problem->level,
                search->damping, search->program.gain, search->violation, constraints[w]->name,
                search->program.violation, search->program.cuts.count);
    }
    return true;
}

/* Less damping while undoing the model's error costs under half the gain, and no limit is far off.
 */
static void adapt_damping(struct search *search)
{
    const double rashness =
        greater(sqrt(search->violation / BOLD_VIOLATION),
                2 * program_violation_cost(&search->program) / search->program.gain);
    search->damping = clamp(search->damping * clamp(rashness, 0.5, 2), LEAST_DAMPING, MOST_DAMPING);
}

/* False if the limits cannot all hold, or the search was cancelled. */
static bool explore(struct search *search, double least_gain)
{
    double least_violation = INFINITY;
    int stalls = 0;
    for (int round = 0; round < EXPLORING_ROUNDS && stalls < MOST_STALLS; round++) {
        if (!take_step(search, P("TOL", 10) * VIOLATION_ALLOWED))
            return false;
        const double violation = search->program.violation;
        stalls =
            violation > 2 * VIOLATION_ALLOWED && violation > 0.9 * least_violation ? stalls + 1 : 0;
        least_violation =
            violation > VIOLATION_ALLOWED ? lesser(least_violation, violation) : INFINITY;
        /* A gain that is small only because of damping is no reason to stop. */
        if (search->program.gain * greater(1, search->damping / 3) < least_gain)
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
        const double unseen =
            checked->usage.of[limit] - use_beyond_aim(search, limit) - usual_aim(limit);
        if (task_limits(problem->task) & LIMIT_BIT(limit) &&
            !usage_holds(&checked->usage, LIMIT_BIT(limit)))
            problem->aim[limit] *= 1 - clamp(unseen, 0, 0.1);
    }
}

static bool settle(struct search *search, struct segment *segment)
{
    struct problem *problem = &search->problem;
    for (int round = 0; round < SETTLING_ROUNDS; round++) {
        /* With a given duration the check passes any wave, so the samples must vouch for it. */
        const bool calm =
            stretches(problem) || (round > 0 && search->violation <= 3 * VIOLATION_ALLOWED &&
                                   search->violations[LIMIT_HEAVE] <= VIOLATION_ALLOWED);
        problem_trajectory(problem, &segment->trajectory);
        const bool ok = check_segment(problem->task, segment);
        if (getenv("V")) {
            fprintf(stderr, "  check");
            for (int l = 0; l < LIMITS; l++)
                if (segment->usage.of[l] > 0.95)
                    fprintf(stderr, " %s %.4f", constraints[l]->name, segment->usage.of[l]);
            fprintf(stderr, "\n");
        }
        if (ok && calm)
            return true;
        learn_from_check(search, segment);
        search->damping = lesser(P("SD", 3) * search->damping, MOST_DAMPING);
        if (!take_step(search, VIOLATION_ALLOWED / 2))
            return false;
    }
    return false;
}

bool optimal_search(const struct task *task, const struct trajectory *seed, int spans,
                    struct segment *segment)
{
    const struct stage stages[] = {{P("S0", 0.5), P("W0", 0.4), false, P("G0", 5e-3)},
                                   {1, P("W1", 0.3), true, P("G1", 3e-3)}};
    struct search *search = search_begin(task, seed, spans, &stages[0]);
    explore(search, stages[0].least_gain); /* where too few spans fail, more may not */
    bool passed =
        isfinite(search->problem.spline.length +
                 search->problem.spline.points[FIXED_POINTS * search->problem.spline.width]) &&
        optimal_is_within_reach(task, search->problem.spline.length, spans);
    if (passed) {
        search = refine(search, spans, &stages[1]);
        passed = explore(search, stages[1].least_gain) && settle(search, segment);
    }
    search_end(search);
    return passed;
}

bool optimal_is_within_reach(const struct task *task, double duration, int spans)
{
    const double swing = duration * payload_main_mode(task->models.payload).frequency;
    const int width = task->joint_path ? 1 : task->limits.rig->robot.joint_count;
    return spans <= MOST_SPANS && swing <= LONGEST_SWING &&
           swing / 0.3 * spans * width * wave_case_count(&task->models) <= MOST_JACOBIAN;
}
