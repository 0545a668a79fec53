#include "model/joint_matrix.h"

#include "math/simd.h"

static void swap_rows(struct joint_solver *solver, int size, int a, int b)
{
    for (int j = 0; j < size; j++) {
        double value = solver->factors.at[a][j];
        solver->factors.at[a][j] = solver->factors.at[b][j];
        solver->factors.at[b][j] = value;
    }
    int row = solver->row[a];
    solver->row[a] = solver->row[b];
    solver->row[b] = row;
}

static double factor(struct joint_solver *solver, const struct joint_matrix *matrix, int size)
{
    double(*at)[MAX_JOINTS] = solver->factors.at;
    solver->factors.size = size;
    for (int i = 0; i < size; i++) {
        solver->row[i] = i;
        for (int j = 0; j < size; j++)
            at[i][j] = matrix->at[i][j];
    }
    double determinant = 1;
#pragma GCC unroll 5
    for (int k = 0; k < size; k++) {
        int pivot = k;
        for (int i = k + 1; i < size; i++)
            if (fabs(at[i][k]) > 2 * fabs(at[pivot][k]))
                pivot = i;
        if (pivot != k) {
            swap_rows(solver, size, k, pivot);
            determinant = -determinant;
        }
        if (at[k][k] == 0)
            return 0;
        determinant *= at[k][k];
        at[k][k] = 1 / at[k][k];
        for (int i = k + 1; i < size; i++) {
            at[i][k] *= at[k][k];
            for (int j = k + 1; j < size; j++)
                at[i][j] -= at[i][k] * at[k][j];
        }
    }
    return determinant;
}

/* Compiled again for the commonest size, where the loops unroll and take half the time. */
VECTORISED double joint_solver_init(struct joint_solver *solver, const struct joint_matrix *matrix)
{
    return matrix->size == MIN_JOINTS ? factor(solver, matrix, MIN_JOINTS)
                                      : factor(solver, matrix, matrix->size);
}

static void substitute(const struct joint_solver *solver, int size, const double *known,
                       double *unknown)
{
    const struct joint_matrix *factors = &solver->factors;
    double x[MAX_JOINTS];
#pragma GCC unroll 5
    for (int i = 0; i < size; i++) {
        x[i] = known[solver->row[i]];
        for (int j = 0; j < i; j++)
            x[i] -= factors->at[i][j] * x[j];
    }
#pragma GCC unroll 5
    for (int i = size - 1; i >= 0; i--) {
        for (int j = size - 1; j > i; j--)
            x[i] -= factors->at[i][j] * x[j];
        unknown[i] = x[i] *= factors->at[i][i];
    }
}

VECTORISED void joint_solve(const struct joint_solver *solver, const double known[MAX_JOINTS],
                            double unknown[MAX_JOINTS])
{
    if (solver->factors.size == MIN_JOINTS)
        substitute(solver, MIN_JOINTS, known, unknown);
    else
        substitute(solver, solver->factors.size, known, unknown);
}
