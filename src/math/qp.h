/*
 * A dense, strictly convex quadratic program whose constraints are added as they are found:
 *
 *     minimise x'Hx / 2 + g'x    subject to    row[i] . x <= bound[i]
 *
 * It is solved by the dual active-set method of Goldfarb and Idnani, which keeps its work when
 * rows are added. So a caller with very many constraints hands over only those that x breaks.
 *
 * It is quickest when H has a narrow band and rows have long runs of zeros: so with a spline for
 * each joint, put each joint's unknowns together. Only qp_create() allocates.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct qp;

/* Room for `capacity` rows, more than the `size` unknowns. Release it with free(). */
struct qp *qp_create(int size, int capacity);

/* The same in the caller's memory, which is aligned for a double, and must not be freed. */
#define QP_BYTES(size, capacity)                                                                   \
    (sizeof(double) * (((size_t)(size) + 15) * (2 * (size) + (capacity) + 8) + 64))
struct qp *qp_init(void *memory, int size, int capacity);

/* Starts a problem with no rows. Reads H's lower triangle, by rows. False unless H is definite. */
bool qp_begin(struct qp *qp, const double *hessian, const double *gradient);

/* After qp_begin(): the most rows that all its solving may enforce before it gives up. */
void qp_set_budget(struct qp *qp, int steps);

/* A row of zeros, or NULL if there is no room. Fill it in, then add it; `tag` is the caller's. */
double *qp_next_row(struct qp *qp);
void qp_add_row(struct qp *qp, double bound, int tag);

/* Guesses that the first rows of a problem all bind. It changes only how long solving takes. */
void qp_guess_binding(struct qp *qp);

/* Solves until no row is broken by more than `tolerance`. False if the rows cannot all hold. */
bool qp_solve(struct qp *qp, double tolerance, double *x);

/* Makes room by dropping the rows that x holds with more than `slack` to spare. */
void qp_forget(struct qp *qp, double slack);

/* The rows that bind at the solution: how many, and each one's tag and multiplier. */
int qp_binding_count(const struct qp *qp);
int qp_binding_tag(const struct qp *qp, int index);
double qp_multiplier(const struct qp *qp, int index);
