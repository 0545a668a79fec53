/* The quadratic program for one step: the goal, the spline's roughness and the step's own size. */
#pragma once

#include "math/qp.h"
#include "plan/optimal/problem.h"

struct program {
    const struct problem *problem;
    int size; /* unknowns */
    struct qp *qp;
    struct cuts cuts; /* between steps, those that were active; a row's tag is its place here */
    double multipliers[MOST_COLUMNS];
    double roughness[ORDERS][MAX_JOINTS]; /* the cost of the mean square of each derivative */
    double *hessian, gradient[MOST_COLUMNS];
    int unknown_of[MOST_COLUMNS]; /* by column; the solver has them coordinate by coordinate */

    /* The solution. */
    double step[MOST_COLUMNS]; /* by column */
    double gain;               /* its squared size in the program's measure: what it should gain */
    double violation;          /* that it has even by the linear model, where limits conflict */
};

void program_init(struct program *program, const struct problem *problem);
void program_free(struct program *program);

/*
 * Finds a step with which, by the linear model, no limit has more violation than `tolerance`. More
 * `damping` gives a shorter step. False if rounding defeats it.
 */
bool program_solve(struct program *program, double damping, double tolerance, int scans);

/* About what it will cost in the goal to undo the spline's violation of the active cuts. */
double program_violation_cost(const struct program *program);
