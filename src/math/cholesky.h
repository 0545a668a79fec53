/*
 * Cholesky's factor of a symmetric, positive definite band matrix: H = L L'. It allocates nothing,
 * so the tick may use it, and takes time in proportion to the size for a given band.
 */
#pragma once

#include <stdbool.h>

/* The lower triangle by rows, of which only `width` entries ending at the diagonal are kept. */
struct band_matrix {
    int size, width;
    double *entries; /* size x width, owned by the caller */
};

/* Row `row`, to be indexed by column from band_first() to the diagonal. */
static inline double *band_row(const struct band_matrix *matrix, int row)
{
    return matrix->entries + (long)(row + 1) * (matrix->width - 1);
}

static inline int band_first(const struct band_matrix *matrix, int row)
{
    return row >= matrix->width ? row - matrix->width + 1 : 0;
}

/* Replaces H by L, with the reciprocals of its diagonal. False unless H is positive definite. */
bool cholesky_factor(struct band_matrix *matrix);

/* In place: L x = b, and L'x = b. One after the other they solve H x = b. */
void cholesky_forward(const struct band_matrix *factor, double *x);
void cholesky_backward(const struct band_matrix *factor, double *x);
