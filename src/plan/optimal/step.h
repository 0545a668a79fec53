/* The quadratic program for one step: the goal, the curve's roughness and the step's own size. */
#pragma once

#include "math/qp.h"
#include "plan/optimal/limits.h"

struct program {
    const struct problem *problem;
    const struct bounds *limits;
    int size; /* unknowns */
    struct qp *qp;
    struct cuts cuts; /* between steps, those that bound; a row's tag is its place here */
    double multipliers[MOST_SPANS * JOINTS];
    double roughness[ORDERS][MAX_JOINTS]; /* the cost of the mean square of each derivative */
    double *hessian;
    double gradient[MOST_SPANS * JOINTS];
    double step[MOST_SPANS * JOINTS];
};

void optimal_program_init(struct program *program, const struct problem *problem,
                          const struct bounds *limits);
void optimal_program_free(struct program *program);

/*
 * Sets `step`, so that by the linear model no limit has more excess than `tolerance`. More
 * `caution` gives a shorter step. False if rounding defeats it.
 */
bool optimal_find_step(struct program *program, double caution, double tolerance);

/* The step's squared size in the program's own measure, which is also the gain it expects. */
double optimal_step_size(const struct program *program);

/* The excess that the step has even by the linear model, where the limits cannot all hold. */
double optimal_unavoidable_excess(const struct program *program);

/* About what it will cost in the goal to undo the curve's excess at the cuts that bound. */
double optimal_excess_cost(const struct program *program);
