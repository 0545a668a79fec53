#include "math/cholesky.h"

#include <math.h>

bool cholesky_factor(struct band_matrix *matrix)
{
    for (int i = 0; i < matrix->size; i++) {
        double *row = band_row(matrix, i);
        const int first = band_first(matrix, i);
        for (int j = first; j <= i; j++) {
            const double *above = band_row(matrix, j);
            double rest = row[j];
            for (int k = first; k < j; k++)
                rest -= row[k] * above[k];
            if (j == i && !(rest > 0))
                return false;
            row[j] = j == i ? 1 / sqrt(rest) : rest * above[j];
        }
    }
    return true;
}

void cholesky_forward(const struct band_matrix *factor, double *x)
{
    double last = 0;
    /* An entry that is zero stays so, if all those within the band before it are. */
    for (int i = 0, nonzero = -factor->width; i < factor->size; i++) {
        if (x[i] == 0 && i - nonzero >= factor->width)
            continue;
        const double *row = band_row(factor, i);
        const int first = band_first(factor, i);
        double rest = x[i];
        for (int k = first; k < i - 1; k++)
            rest -= row[k] * x[k];
        x[i] = last = (first < i ? rest - row[i - 1] * last : rest) * row[i];
        nonzero = last != 0 ? i : nonzero;
    }
}

void cholesky_backward(const struct band_matrix *factor, double *x)
{
    for (int i = factor->size - 1; i >= 0; i--) {
        const double *row = band_row(factor, i);
        x[i] *= row[i];
        for (int k = band_first(factor, i); k < i; k++)
            x[k] -= row[k] * x[i];
    }
}
