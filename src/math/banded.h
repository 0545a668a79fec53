/* Least squares in which each row touches only nearby unknowns. Small, and allocates nothing. */
#pragma once

enum { BANDED_SIZE = 112, BANDED_WIDTH = 22 };

/* The normal equations. Starts as all zeros. */
struct banded {
    double upper[BANDED_SIZE][BANDED_WIDTH]; /* [i][d] is row i, column i + d */
    double right[BANDED_SIZE];
    double cost; /* the sum of the residuals' squares */
};

/* A residual and its slopes. The indices must not fall, and span less than BANDED_WIDTH. */
struct banded_row {
    double residual;
    int count;
    int index[BANDED_WIDTH];
    double slope[BANDED_WIDTH];
};

/* Appends a slope, or adds it to the one that the row has for that unknown. */
static inline void banded_slope(struct banded_row *row, int index, double slope)
{
    for (int i = row->count - 1; i >= 0 && row->index[i] >= index; i--)
        if (row->index[i] == index) {
            row->slope[i] += slope;
            return;
        }
    row->index[row->count] = index;
    row->slope[row->count++] = slope;
}

void banded_add(struct banded *system, const struct banded_row *row, double weight);

/* Gives the step that removes most of the cost, and uses up the system. */
void banded_solve(struct banded *system, int size, double *step);
