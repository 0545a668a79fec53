/*
 * Square systems with up to one unknown per joint, by LU factorisation. They are solved many times
 * in a tick, and at this size a call into LAPACK costs more than the arithmetic.
 */
#pragma once

#include "model/motion.h"

struct joint_matrix {
    int size; /* rows and columns in use */
    double at[MAX_JOINTS][MAX_JOINTS];
};

struct joint_solver {
    struct joint_matrix factors; /* L below the diagonal, U above it, 1 / U on it */
    int row[MAX_JOINTS];         /* of the original matrix */
};

/* Gives the determinant. If that is 0, the solver must not be used. */
double joint_solver_init(struct joint_solver *solver, const struct joint_matrix *matrix);

/* `known` and `unknown` may be the same array. */
void joint_solve(const struct joint_solver *solver, const double known[MAX_JOINTS],
                 double unknown[MAX_JOINTS]);
