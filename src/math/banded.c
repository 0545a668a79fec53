#include "math/banded.h"

#define DAMPING 1e-9 /* leaves an unknown that no row touches where it is */

void banded_add(struct banded *system, const struct banded_row *row, double weight)
{
    weight *= weight;
    system->cost += weight * row->residual * row->residual;
    for (int a = 0; a < row->count; a++) {
        int i = row->index[a];
        double slope = weight * row->slope[a];
        system->right[i] -= slope * row->residual;
        for (int b = a; b < row->count; b++)
            system->upper[i][row->index[b] - i] += slope * row->slope[b];
    }
}

void banded_solve(struct banded *system, int size, double *step)
{
    for (int i = 0; i < size; i++) {
        double *restrict pivot = system->upper[i];
        pivot[0] = 1 / (pivot[0] + DAMPING);
        for (int r = 1; r < BANDED_WIDTH && i + r < size; r++) {
            double *restrict below = system->upper[i + r];
            double factor = pivot[r] * pivot[0];
            for (int c = r; c < BANDED_WIDTH; c++)
                below[c - r] -= factor * pivot[c];
            system->right[i + r] -= factor * system->right[i];
        }
    }
    for (int i = size - 1; i >= 0; i--) {
        double rest = system->right[i];
        for (int c = 1; c < BANDED_WIDTH && i + c < size; c++)
            rest -= system->upper[i][c] * step[i + c];
        step[i] = rest * system->upper[i][0];
    }
}
