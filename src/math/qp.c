/*
 * With H = L L' and y = L'x, the problem is to find the point nearest to the free minimum that
 * holds every row. Rows are kept in those coordinates, at unit length, with the binding ones first.
 * The only factor kept is R, with R'R the Gram matrix of the binding rows.
 */
#include "math/qp.h"

#include <cblas.h>
#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/scalar.h"

/* A unit row whose squared distance from the span of others is below this depends on them. */
#define DEPENDENT 1e-11

struct row_facts {
    double bound;
    double length; /* before it was scaled to 1 */
    double multiplier;
    int tag;
};

struct qp {
    int size, capacity;
    int binding, ready, count; /* rows that bind <= rows in y's coordinates <= all rows */
    double *metric;            /* L, by rows */
    double *factor;            /* R, by rows */
    double *rows;
    struct row_facts *facts;
    double *free_minimum, *y;
    double *entering; /* the row that is about to bind */
    double *overlap;  /* its parts along the binding rows, once those are made orthonormal */
    double *blend;    /* the same as a sum of the binding rows themselves */
    double *reach;    /* of each row: row . y */
};

static double *numbers(int count)
{
    return allocated(malloc((size_t)count * sizeof(double)));
}

struct qp *qp_create(int size, int capacity)
{
    struct qp *qp = allocated(malloc(sizeof *qp));
    *qp = (struct qp){.size = size,
                      .capacity = capacity,
                      .metric = numbers(size * size),
                      .factor = numbers(size * size),
                      .rows = numbers(capacity * size),
                      .facts = allocated(calloc(capacity, sizeof *qp->facts)),
                      .free_minimum = numbers(size),
                      .y = numbers(size),
                      .entering = numbers(size),
                      .overlap = numbers(size),
                      .blend = numbers(size),
                      .reach = numbers(capacity)};
    return qp;
}

void qp_destroy(struct qp *qp)
{
    void *owned[] = {qp->metric, qp->factor,   qp->rows,    qp->facts, qp->free_minimum,
                     qp->y,      qp->entering, qp->overlap, qp->blend, qp->reach,
                     qp};
    for (size_t i = 0; i < COUNT_OF(owned); i++)
        free(owned[i]);
}

static double *row_at(const struct qp *qp, int index)
{
    return qp->rows + index * qp->size;
}

static void copy_row(const struct qp *qp, const double *from, double *to)
{
    memmove(to, from, qp->size * sizeof *to);
}

/* products = rows[first .. first + count) . vector */
static void multiply_rows(const struct qp *qp, int first, int count, const double *vector,
                          double *products)
{
    cblas_dgemv(CblasRowMajor, CblasNoTrans, count, qp->size, 1, row_at(qp, first), qp->size,
                vector, 1, 0, products, 1);
}

/* Solves R v = b or R'v = b, in place. */
static void divide_by_factor(const struct qp *qp, CBLAS_TRANSPOSE transpose, double *vector)
{
    cblas_dtrsv(CblasRowMajor, CblasUpper, transpose, CblasNonUnit, qp->binding, qp->factor,
                qp->size, vector, 1);
}

bool qp_begin(struct qp *qp, const double *hessian, const double *gradient)
{
    int n = qp->size;
    qp->binding = qp->ready = qp->count = 0;
    memcpy(qp->metric, hessian, n * n * sizeof *hessian);
    /* A lower triangle by rows is an upper one by columns, which LAPACK takes without a copy. */
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', n, qp->metric, n) != 0)
        return false;
    for (int i = 0; i < n; i++)
        qp->free_minimum[i] = -gradient[i];
    cblas_dtrsv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, n, qp->metric, n,
                qp->free_minimum, 1);
    copy_row(qp, qp->free_minimum, qp->y);
    return true;
}

double *qp_next_row(struct qp *qp)
{
    if (qp->count == qp->capacity)
        return NULL;
    return memset(row_at(qp, qp->count), 0, qp->size * sizeof(double));
}

void qp_add_row(struct qp *qp, double bound, int tag)
{
    qp->facts[qp->count++] = (struct row_facts){.bound = bound, .tag = tag};
}

/* Takes the rows that were added since the last call into y's coordinates. */
static void prepare_rows(struct qp *qp)
{
    int n = qp->size;
    cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit,
                qp->count - qp->ready, n, 1, qp->metric, n, row_at(qp, qp->ready), n);
    for (; qp->ready < qp->count; qp->ready++) {
        double *row = row_at(qp, qp->ready);
        struct row_facts *facts = &qp->facts[qp->ready];
        facts->length = greater(sqrt(cblas_ddot(n, row, 1, row, 1)), 1e-100);
        facts->bound /= facts->length;
        cblas_dscal(n, 1 / facts->length, row, 1);
    }
}

static void update_point(struct qp *qp)
{
    for (int i = 0; i < qp->binding; i++)
        qp->blend[i] = qp->facts[i].multiplier;
    copy_row(qp, qp->free_minimum, qp->y);
    cblas_dgemv(CblasRowMajor, CblasTrans, qp->binding, qp->size, -1, qp->rows, qp->size, qp->blend,
                1, 1, qp->y, 1);
}

/* Turns rows `row` and `row` + 1 of R, and `overlap` with them, to clear R below its diagonal. */
static void clear_below(struct qp *qp, int row)
{
    double *upper = qp->factor + row * qp->size + row, *lower = upper + qp->size;
    double length = sqrt(square(*upper) + square(*lower));
    double c = *upper / length, s = *lower / length;
    cblas_drot(qp->binding - row, upper, 1, lower, 1, c, s);
    double first = qp->overlap[row], second = qp->overlap[row + 1];
    qp->overlap[row] = c * first + s * second;
    qp->overlap[row + 1] = c * second - s * first;
}

/* Makes a binding row the first of the others. */
static void release(struct qp *qp, int index)
{
    int last = --qp->binding, after = last - index;
    struct row_facts facts = qp->facts[index];
    copy_row(qp, row_at(qp, index), qp->entering);
    memmove(row_at(qp, index), row_at(qp, index + 1), after * qp->size * sizeof(double));
    memmove(&qp->facts[index], &qp->facts[index + 1], after * sizeof facts);
    copy_row(qp, qp->entering, row_at(qp, last));
    qp->facts[last] = facts;
    for (int row = 0; row <= last; row++) {
        int from = row > index ? row - 1 : index;
        double *cell = qp->factor + row * qp->size + from;
        memmove(cell, cell + 1, (last - from) * sizeof *cell);
    }
    for (int row = index; row < last; row++)
        clear_below(qp, row);
}

/* Makes a row the last binding one. `apart` is its squared distance from the span of the others. */
static void bind_row(struct qp *qp, int index, double apart, double multiplier)
{
    int last = qp->binding++;
    struct row_facts facts = qp->facts[index];
    facts.multiplier = multiplier;
    qp->facts[index] = qp->facts[last];
    qp->facts[last] = facts;
    cblas_dswap(qp->size, row_at(qp, index), 1, row_at(qp, last), 1);
    cblas_dcopy(last, qp->overlap, 1, qp->factor + last, qp->size);
    qp->factor[last * qp->size + last] = sqrt(apart);
}

static double distance_from_span(const struct qp *qp)
{
    return qp->binding == qp->size ? 0
                                   : 1 - cblas_ddot(qp->binding, qp->overlap, 1, qp->overlap, 1);
}

static void find_overlap(struct qp *qp, int index)
{
    multiply_rows(qp, 0, qp->binding, row_at(qp, index), qp->overlap);
    divide_by_factor(qp, CblasTrans, qp->overlap);
}

/* The binding row whose multiplier reaches zero before `step` does, which it then shortens; or -1.
 */
static int first_to_slacken(const struct qp *qp, double *step)
{
    int first = -1;
    for (int i = 0; i < qp->binding; i++)
        if (qp->blend[i] > 0 && qp->facts[i].multiplier < *step * qp->blend[i]) {
            *step = qp->facts[i].multiplier / qp->blend[i];
            first = i;
        }
    return first;
}

/* Raises a broken row's multiplier until it holds, releasing the rows that it makes slack. */
static bool enforce(struct qp *qp, int index)
{
    double excess = qp->reach[index] - qp->facts[index].bound, multiplier = 0;
    find_overlap(qp, index);
    for (;;) {
        double apart = distance_from_span(qp);
        memcpy(qp->blend, qp->overlap, qp->binding * sizeof(double));
        divide_by_factor(qp, CblasNoTrans, qp->blend);
        double step = apart > DEPENDENT ? excess / apart : INFINITY;
        int slack = first_to_slacken(qp, &step);
        if (!isfinite(step))
            return false;
        for (int i = 0; i < qp->binding; i++)
            qp->facts[i].multiplier = greater(qp->facts[i].multiplier - step * qp->blend[i], 0);
        multiplier += step;
        if (slack < 0) {
            bind_row(qp, index, apart, multiplier);
            return true;
        }
        excess -= step * greater(apart, 0);
        release(qp, slack);
    }
}

/* Sets the multipliers that put y on every binding row. Gives the most negative one's row, or -1.
 */
static int settle_multipliers(struct qp *qp)
{
    for (int i = 0; i < qp->binding; i++)
        qp->blend[i] = qp->reach[i] - qp->facts[i].bound;
    divide_by_factor(qp, CblasTrans, qp->blend);
    divide_by_factor(qp, CblasNoTrans, qp->blend);
    int worst = -1;
    for (int i = 0; i < qp->binding; i++) {
        qp->facts[i].multiplier = qp->blend[i];
        if (qp->blend[i] < (worst < 0 ? 0 : qp->blend[worst]))
            worst = i;
    }
    return worst;
}

void qp_guess_binding(struct qp *qp)
{
    prepare_rows(qp);
    for (int i = 0; i < qp->count; i++) {
        find_overlap(qp, i);
        double apart = distance_from_span(qp);
        if (apart > 1e4 * DEPENDENT)
            bind_row(qp, i, apart, 0);
    }
    multiply_rows(qp, 0, qp->binding, qp->free_minimum, qp->reach);
    for (int worst; (worst = settle_multipliers(qp)) >= 0;) {
        release(qp, worst);
        memmove(qp->reach + worst, qp->reach + worst + 1, (qp->binding - worst) * sizeof(double));
    }
    update_point(qp);
}

/* Of the rows broken by more than the tolerance, the one furthest from y; or -1. */
static int most_broken(struct qp *qp, double tolerance)
{
    multiply_rows(qp, qp->binding, qp->count - qp->binding, qp->y, qp->reach + qp->binding);
    int worst = -1;
    double furthest = 0;
    for (int i = qp->binding; i < qp->count; i++) {
        double distance = qp->reach[i] - qp->facts[i].bound;
        if (distance > furthest && distance * qp->facts[i].length > tolerance) {
            furthest = distance;
            worst = i;
        }
    }
    return worst;
}

bool qp_solve(struct qp *qp, double tolerance, double *x)
{
    prepare_rows(qp);
    int steps_left = 20 * qp->capacity; /* rounding could otherwise make it cycle */
    for (int broken; (broken = most_broken(qp, tolerance)) >= 0;) {
        if (steps_left-- == 0 || !enforce(qp, broken))
            return false;
        update_point(qp);
    }
    copy_row(qp, qp->y, x);
    cblas_dtrsv(CblasRowMajor, CblasLower, CblasTrans, CblasNonUnit, qp->size, qp->metric, qp->size,
                x, 1);
    return true;
}

void qp_forget(struct qp *qp, double slack)
{
    int kept = qp->binding;
    for (int i = qp->binding; i < qp->count; i++)
        if ((qp->facts[i].bound - qp->reach[i]) * qp->facts[i].length <= slack) {
            copy_row(qp, row_at(qp, i), row_at(qp, kept));
            qp->reach[kept] = qp->reach[i];
            qp->facts[kept++] = qp->facts[i];
        }
    qp->ready = qp->count = kept;
}

int qp_binding_count(const struct qp *qp)
{
    return qp->binding;
}

int qp_binding_tag(const struct qp *qp, int index)
{
    return qp->facts[index].tag;
}

double qp_multiplier(const struct qp *qp, int index)
{
    return qp->facts[index].multiplier / qp->facts[index].length;
}
