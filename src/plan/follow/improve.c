#include <string.h>

#include "math/simd.h"
#include "plan/follow/problem.h"

enum {
    TRIALS = 3,        /* of the whole step, each with the planes that the last one broke */
    JOINT_ROUNDS = 12, /* of planes for the joints' limits, within one trial */
    PIVOTS = 400,      /* of the programme, in all the trials of one update */
    SPARE_ROWS = 160,  /* beyond one for each unknown */
    FINE_STEPS = 4,    /* of the waves, in a step that has been taken */
};

#define PART_STEP 0.4    /* the share of the step that is tried when the whole of it fails */
#define TOLERANCE 1e-4   /* of use, in the programme */
#define ROUNDING 1e-9    /* of use */
#define MEANINGLESS 30.0 /* a wave this many limits high has left its model */
#define FAR 0.3          /* a plane with this much use to spare is dropped */

/* Exact-penalty weights, m^2 for a whole limit. Each must exceed its Lagrange multipliers. */
static const double prices[SLACKS] = {
    [SLACK_WAVE] = 2, [SLACK_HEAVE] = 6, [SLACK_OTHER] = 100, [SLACK_JOINT] = 5000};

static double penalty_of(const struct findings *found)
{
    return prices[SLACK_WAVE] * lesser(found->excess[SLACK_WAVE], MEANINGLESS) +
           prices[SLACK_HEAVE] * found->excess[SLACK_HEAVE] +
           prices[SLACK_OTHER] * found->excess[SLACK_OTHER];
}

/* The joints come first. */
static bool is_no_worse(const struct findings *found, const struct findings *than)
{
    const double more = found->excess[SLACK_JOINT] - than->excess[SLACK_JOINT];
    return more < -TOLERANCE || (more <= ROUNDING && penalty_of(found) <= penalty_of(than));
}

static void place_trial(struct problem *problem)
{
    for (int i = 0; i <= problem->steps; i++) {
        double jerk[MAX_JOINTS];
        for (int j = 0; j < problem->joints; j++)
            jerk[j] = horizon_value(&problem->trial, i, ORDER_JERK, j);
        instant_init(&problem->at[i], problem->limits, &problem->trial.at[i], jerk);
        problem->drives[i] = slosh_drive_of(&problem->at[i].cup);
    }
}

/* Sets up the programme about the horizon that stands, with the planes that are near to binding. */
static bool begin(struct problem *problem, const struct objective *objective,
                  struct findings *found)
{
    const int size = problem->points + SLACKS;
    double hessian[MAX_UNKNOWNS * MAX_UNKNOWNS + QUAD], gradient[MAX_UNKNOWNS] = {0};
    memset(hessian, 0, (size * size + QUAD) * sizeof *hessian);
    place_trial(problem);
    cost_add(problem, objective, hessian, gradient);
    for (enum slack slack = 0; slack < SLACKS; slack++)
        hessian[(problem->points + slack) * (size + 1)] = gradient[problem->points + slack] =
            prices[slack];
    if (!qp_begin(problem->qp, hessian, gradient))
        return false;
    qp_set_budget(problem->qp, PIVOTS);
    for (enum slack slack = 0; slack < SLACKS; slack++)
        cut_add(problem, qp_next_row(problem->qp), 0, slack);
    cut_joints(problem, CUT_NEAR, found);
    cut_instants(problem, CUT_NEAR, found);
    cut_waves(problem, CUT_NEAR, found);
    qp_guess_binding(problem->qp);
    return true;
}

/* Makes a trial that holds the planes so far, and all the joints' limits. */
static bool solve(struct problem *problem, const struct horizon *horizon, struct findings *found)
{
    for (int round = 0; round < JOINT_ROUNDS; round++) {
        if (!qp_solve(problem->qp, TOLERANCE, problem->change))
            return false;
        qp_forget(problem->qp, FAR);
        horizon_move(horizon, problem->basis, problem->joints, problem->change, &problem->trial);
        *found = (struct findings){.usage = usage_none()};
        if (cut_joints(problem, CUT_BROKEN, found) == 0)
            break;
    }
    return true;
}

static void examine(struct problem *problem, enum cut cut, struct findings *found)
{
    place_trial(problem);
    cut_instants(problem, cut, found);
    cut_waves(problem, cut, found);
}

/* The limits are nearly convex, so part of a step that breaks them may hold them. */
static void backtrack(struct problem *problem, const struct horizon *horizon,
                      struct findings *found)
{
    for (int i = 0; i < problem->points; i++)
        problem->change[i] *= PART_STEP;
    horizon_move(horizon, problem->basis, problem->joints, problem->change, &problem->trial);
    *found = (struct findings){.usage = usage_none()};
    cut_joints(problem, CUT_NONE, found);
    examine(problem, CUT_NONE, found);
}

/* In finer steps than a trial is run in, or the errors would add up from one update to the next. */
void horizon_carry(const struct horizon *horizon, const struct limits *limits, double share,
                   struct waves *waves)
{
    const struct wave_models models = horizon_models(limits);
    const double dt = horizon->dt / FINE_STEPS;
    const int count = (int)(share * FINE_STEPS);
    struct slosh_drive drives[FINE_STEPS];
    for (int i = 0; i < count; i++) {
        const struct joint_state joints = horizon_at(horizon, (i + 0.5) * dt);
        struct instant at;
        instant_init(&at, limits, &joints, NULL);
        drives[i] = slosh_drive_of(&at.cup);
    }
    waves_run(&models, waves, dt, drives, 1, count);
}

struct improvement horizon_improve(struct horizon *horizon, const struct limits *limits,
                                   const struct waves *waves, const struct objective *objective)
{
    double memory[QP_BYTES(MAX_UNKNOWNS, MAX_UNKNOWNS + SPARE_ROWS) / sizeof(double)];
    struct problem problem; /* too large to clear */
    problem.limits = limits;
    problem.objective = objective;
    problem.joints = limits->rig->robot.joint_count;
    problem.steps = horizon->steps;
    problem.points = horizon_basis(horizon, problem.basis) * problem.joints;
    problem.qp = qp_init(memory, problem.points + SLACKS, problem.points + SLACKS + SPARE_ROWS);
    problem.trial = *horizon;
    memset(problem.change, 0, sizeof problem.change);
    find_bounds(&problem);
    const struct wave_models models = horizon_models(limits);
    waves_copy(&models, &problem.waves, waves);
    horizon_carry(horizon, limits, 0.5, &problem.waves);

    struct findings standing = {.usage = usage_none()}, found;
    bool begun = begin(&problem, objective, &standing), whole = true;
    for (int trial = 0; begun && trial <= TRIALS; trial++) {
        whole = whole && trial < TRIALS && solve(&problem, horizon, &found);
        if (whole)
            examine(&problem, trial + 1 < TRIALS ? CUT_BROKEN : CUT_NONE, &found);
        else
            backtrack(&problem, horizon, &found);
        if (is_no_worse(&found, &standing)) {
            *horizon = problem.trial;
            return (struct improvement){true, whole, found.usage};
        }
    }
    return (struct improvement){.usage = standing.usage};
}
