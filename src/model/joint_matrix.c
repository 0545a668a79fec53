#include "model/joint_matrix.h"

static void swap_rows(struct joint_solver *solver, int a, int b)
{
    for (int j = 0; j < JOINTS; j++) {
        double value = solver->factors.at[a][j];
        solver->factors.at[a][j] = solver->factors.at[b][j];
        solver->factors.at[b][j] = value;
    }
    int row = solver->row[a];
    solver->row[a] = solver->row[b];
    solver->row[b] = row;
}

double joint_solver_init(struct joint_solver *solver, const struct joint_matrix *matrix)
{
    *solver = (struct joint_solver){*matrix, {0, 1, 2, 3, 4}};
    double(*at)[MAX_JOINTS] = solver->factors.at;
    double determinant = 1;
#pragma GCC unroll 5
    for (int k = 0; k < JOINTS; k++) {
        int pivot = k;
        for (int i = k + 1; i < JOINTS; i++)
            if (fabs(at[i][k]) > 2 * fabs(at[pivot][k]))
                pivot = i;
        if (pivot != k) {
            swap_rows(solver, k, pivot);
            determinant = -determinant;
        }
        if (at[k][k] == 0)
            return 0;
        determinant *= at[k][k];
        at[k][k] = 1 / at[k][k];
        for (int i = k + 1; i < JOINTS; i++) {
            at[i][k] *= at[k][k];
            for (int j = k + 1; j < JOINTS; j++)
                at[i][j] -= at[i][k] * at[k][j];
        }
    }
    return determinant;
}

void joint_solve(const struct joint_solver *solver, const double known[MAX_JOINTS],
                 double unknown[MAX_JOINTS])
{
    const struct joint_matrix *factors = &solver->factors;
    double x[MAX_JOINTS];
#pragma GCC unroll 5
    for (int i = 0; i < JOINTS; i++) {
        x[i] = known[solver->row[i]];
        for (int j = 0; j < i; j++)
            x[i] -= factors->at[i][j] * x[j];
    }
#pragma GCC unroll 5
    for (int i = JOINTS - 1; i >= 0; i--) {
        for (int j = JOINTS - 1; j > i; j--)
            x[i] -= factors->at[i][j] * x[j];
        unknown[i] = x[i] *= factors->at[i][i];
    }
}
