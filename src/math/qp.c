/*
 * With H = L L' and y = L'x, the problem is to find the point nearest to the free minimum that
 * holds every row. Rows are kept in those coordinates, at unit length, with the binding ones first.
 * The only factor kept is the triangle T whose columns blend the binding rows into orthonormal
 * ones: the inverse of their Gram matrix's Cholesky factor.
 */
#include "math/qp.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/scalar.h"
#include "math/cholesky.h"
#include "math/simd.h"

/* A unit row whose squared distance from the span of others is below this depends on them. */
#define DEPENDENT 1e-11

enum {
    BLOCK = 2 * QUAD,
    BLOCK_BITS = 64,
    PRICING_PERIOD = 6 /* steps between looks at all rows */
};

struct row {
    double *entries;
    uint64_t blocks; /* which are not all zero; bit i stands for blocks i, i + 64, and so on */
    double bound;
    double length; /* before it was scaled to 1 */
    double excess; /* row . y - bound, when last measured */
    double multiplier;
    int tag;
};

struct qp {
    int size, stride, capacity; /* the stride is the size in whole blocks */
    int binding, count;         /* rows that bind <= all rows */
    int budget;
    struct band_matrix metric; /* L */
    double *factor;            /* T, by columns; zero below its diagonal to the end of a quad */
    struct row *rows;
    double *free_minimum, *y;
    double *overlap; /* an entering row's parts along the binding ones, made orthonormal */
    double *blend;   /* the same as a sum of the binding rows themselves */
    double *scratch;
};

struct qp *qp_init(void *memory, int size, int capacity)
{
    const size_t stride = round_up(size, BLOCK), line = BLOCK * sizeof(double);
    struct qp *qp = memory;
    *qp = (struct qp){
        .size = size, .stride = (int)stride, .capacity = capacity, .rows = (void *)(qp + 1)};
    char *unaligned = (char *)(qp->rows + capacity);
    double *next = (void *)(unaligned + -(uintptr_t)unaligned % line);
    double **vectors[] = {&qp->free_minimum, &qp->y, &qp->overlap, &qp->blend, &qp->scratch};
    memset(next, 0, (COUNT_OF(vectors) + size) * stride * sizeof *next);
    for (size_t i = 0; i < COUNT_OF(vectors); i++, next += stride)
        *vectors[i] = next;
    qp->factor = next;
    qp->metric = (struct band_matrix){size, size, next + size * stride};
    for (int i = 0; i < capacity; i++)
        qp->rows[i].entries = next + (2 * size + i) * stride;
    return qp;
}

struct qp *qp_create(int size, int capacity)
{
    return qp_init(allocated(malloc(QP_BYTES(size, capacity))), size, capacity);
}

/* Of two vectors, over the blocks that are set. */
static double dot(const struct qp *qp, uint64_t blocks, const double *a, const double *b)
{
    quad low = {0}, high = {0};
    for (int base = 0; base < qp->stride; base += BLOCK * BLOCK_BITS)
        for (uint64_t left = blocks; left; left &= left - 1) {
            const int i = base + BLOCK * __builtin_ctzll(left);
            if (i >= qp->stride)
                break;
            low += *(const quad *)(a + i) * *(const quad *)(b + i);
            high += *(const quad *)(a + i + QUAD) * *(const quad *)(b + i + QUAD);
        }
    low += high;
    return (low[0] + low[2]) + (low[1] + low[3]);
}

static double *factor_column(const struct qp *qp, int column)
{
    return qp->factor + column * qp->stride;
}

/* Sets overlap = T' `scratch`, a vector's products with the binding rows; and its blend. */
static void project(struct qp *qp)
{
    memset(qp->blend, 0, qp->stride * sizeof(double));
    for (int i = qp->binding; i % QUAD; i++)
        qp->scratch[i] = 0;
    for (int j = 0; j < qp->binding; j++)
        qp->overlap[j] = quads_dot(factor_column(qp, j), qp->scratch, 0, j + 1);
    for (int j = 0; j < qp->binding; j++)
        quads_add_scaled(qp->blend, factor_column(qp, j), qp->overlap[j], 0, j + 1);
}

bool qp_begin(struct qp *qp, const double *hessian, const double *gradient)
{
    const int n = qp->size;
    qp->binding = qp->count = 0;
    qp->budget = 20 * qp->capacity; /* rounding could otherwise make it cycle */
    qp->metric.width = 1;
    for (int i = 0; i < n; i++)
        for (int j = 0; j < band_first(&qp->metric, i); j++)
            if (hessian[i * n + j] != 0)
                qp->metric.width = i - j + 1;
    for (int i = 0; i < n; i++) {
        for (int j = band_first(&qp->metric, i); j <= i; j++)
            band_row(&qp->metric, i)[j] = hessian[i * n + j];
        qp->free_minimum[i] = -gradient[i];
    }
    if (!cholesky_factor(&qp->metric))
        return false;
    cholesky_forward(&qp->metric, qp->free_minimum);
    memcpy(qp->y, qp->free_minimum, n * sizeof(double));
    return true;
}

void qp_set_budget(struct qp *qp, int steps)
{
    qp->budget = steps;
}

double *qp_next_row(struct qp *qp)
{
    if (qp->count == qp->capacity)
        return NULL;
    return memset(qp->rows[qp->count].entries, 0, qp->stride * sizeof(double));
}

VECTORISED void qp_add_row(struct qp *qp, double bound, int tag)
{
    struct row *row = &qp->rows[qp->count++];
    double *entries = row->entries;
    cholesky_forward(&qp->metric, entries);
    const double length = greater(sqrt(quads_dot(entries, entries, 0, qp->stride)), 1e-100);
    *row = (struct row){entries, .bound = bound / length, .length = length, .tag = tag};
    for (int block = 0; block < qp->stride / BLOCK; block++) {
        const int i = block * BLOCK;
        *(quad *)(entries + i) *= 1 / length;
        *(quad *)(entries + i + QUAD) *= 1 / length;
        if (quads_dot(entries, entries, i, i + BLOCK) > 0)
            row->blocks |= 1ULL << block % BLOCK_BITS;
    }
}

static void update_point(struct qp *qp)
{
    memcpy(qp->y, qp->free_minimum, qp->stride * sizeof(double));
    for (const struct row *row = qp->rows; row < qp->rows + qp->binding; row++)
        for (uint64_t left = row->blocks; left; left &= left - 1)
            for (int i = BLOCK * __builtin_ctzll(left); i < qp->stride; i += BLOCK * BLOCK_BITS)
                quads_add_scaled(qp->y + i, row->entries + i, -row->multiplier, 0, BLOCK);
}

/*
 * A Givens rotation of two columns of T, and of `overlap`, that clears the first's entry for the
 * row that is being released. The first then takes its place with that entry left out.
 */
static void rotate_columns(struct qp *qp, int j, int released)
{
    double *left = factor_column(qp, j), *right = factor_column(qp, j + 1);
    const double length = sqrt(square(left[released]) + square(right[released]));
    const double c = right[released] / length, s = left[released] / length;
    if ((j + 1) % QUAD == 0)
        *(quad *)(left + j + 1) = (quad){0};
    for (int k = 0; k < j + 2; k += QUAD) {
        const quad a = *(quad *)(left + k), b = *(quad *)(right + k);
        *(quad *)(left + k) = c * a - s * b;
        *(quad *)(right + k) = s * a + c * b;
    }
    const double first = qp->overlap[j], second = qp->overlap[j + 1];
    qp->overlap[j] = c * first - s * second;
    qp->overlap[j + 1] = s * first + c * second;
    memmove(left + released, left + released + 1, (j + 1 - released) * sizeof *left);
    left[j + 1] = 0;
}

/* Makes a binding row the first of the others, and brings `overlap` and `blend` up to date. */
static void release(struct qp *qp, int index)
{
    const int last = --qp->binding;
    const struct row released = qp->rows[index];
    memmove(&qp->rows[index], &qp->rows[index + 1], (last - index) * sizeof released);
    qp->rows[last] = released;
    for (int j = index; j < last; j++)
        rotate_columns(qp, j, index);
    quads_add_scaled(qp->blend, factor_column(qp, last), -qp->overlap[last], 0, last + 1);
    memmove(qp->blend + index, qp->blend + index + 1, (last - index) * sizeof(double));
}

/* Makes a row the last binding one. `apart` is its squared distance from the span of the others. */
static void bind_row(struct qp *qp, int index, double apart, double multiplier)
{
    const int last = qp->binding++;
    const struct row entering = qp->rows[index];
    const double scale = 1 / sqrt(apart);
    qp->rows[index] = qp->rows[last];
    qp->rows[last] = entering;
    qp->rows[last].multiplier = multiplier;
    double *column = factor_column(qp, last);
    *(quad *)(column + last / QUAD * QUAD) = (quad){0};
    for (int i = 0; i < last; i++)
        column[i] = -scale * qp->blend[i];
    column[last] = scale;
}

static double distance_from_span(struct qp *qp)
{
    if (qp->binding == qp->size)
        return 0;
    for (int i = qp->binding; i % QUAD; i++)
        qp->overlap[i] = 0;
    return 1 - quads_dot(qp->overlap, qp->overlap, 0, qp->binding);
}

static void find_overlap(struct qp *qp, const struct row *entering)
{
    for (int i = 0; i < qp->binding; i++)
        qp->scratch[i] =
            dot(qp, qp->rows[i].blocks & entering->blocks, qp->rows[i].entries, entering->entries);
    project(qp);
}

/* The binding row whose multiplier is the first to reach zero within `step`, now cut to that. */
static int first_to_slacken(const struct qp *qp, double *step)
{
    int first = -1;
    for (int i = 0; i < qp->binding; i++)
        if (qp->rows[i].multiplier < *step * qp->blend[i]) {
            *step = qp->rows[i].multiplier / qp->blend[i];
            first = i;
        }
    return first;
}

/* Raises a broken row's multiplier until it holds, releasing the rows that it makes slack. */
static bool enforce(struct qp *qp, int index)
{
    double excess = qp->rows[index].excess, multiplier = 0;
    find_overlap(qp, &qp->rows[index]);
    for (;;) {
        const double apart = distance_from_span(qp);
        double step = apart > DEPENDENT ? excess / apart : INFINITY;
        const int slack = first_to_slacken(qp, &step);
        if (!isfinite(step))
            return false;
        for (int i = 0; i < qp->binding; i++)
            qp->rows[i].multiplier = greater(qp->rows[i].multiplier - step * qp->blend[i], 0);
        multiplier += step;
        if (slack < 0) {
            bind_row(qp, index, apart, multiplier);
            return true;
        }
        excess -= step * greater(apart, 0);
        release(qp, slack);
    }
}

/* Sets the multipliers that put y on every binding row. Gives the most negative one, or -1. */
static int settle_multipliers(struct qp *qp)
{
    int worst = -1;
    for (int i = 0; i < qp->binding; i++) {
        qp->rows[i].multiplier = qp->blend[i];
        if (qp->blend[i] < (worst < 0 ? 0 : qp->blend[worst]))
            worst = i;
    }
    return worst;
}

VECTORISED void qp_guess_binding(struct qp *qp)
{
    for (int i = 0; i < qp->count; i++) {
        find_overlap(qp, &qp->rows[i]);
        const double apart = distance_from_span(qp);
        if (apart > 1e4 * DEPENDENT)
            bind_row(qp, i, apart, 0);
    }
    for (int i = 0; i < qp->binding; i++) {
        const struct row *row = &qp->rows[i];
        qp->scratch[i] = dot(qp, row->blocks, row->entries, qp->free_minimum) - row->bound;
    }
    project(qp);
    for (int worst; (worst = settle_multipliers(qp)) >= 0;)
        release(qp, worst);
    update_point(qp);
}

/*
 * Of the rows broken by more than the tolerance, the one furthest from y; or -1. Partial pricing:
 * unless `all`, it looks only at those that were broken when last measured.
 */
static int most_broken(struct qp *qp, double tolerance, bool all)
{
    int worst = -1;
    double furthest = 0;
    for (int i = qp->binding; i < qp->count; i++) {
        struct row *row = &qp->rows[i];
        if (!all && row->excess * row->length <= tolerance)
            continue;
        row->excess = dot(qp, row->blocks, row->entries, qp->y) - row->bound;
        if (row->excess > furthest && row->excess * row->length > tolerance) {
            furthest = row->excess;
            worst = i;
        }
    }
    return worst;
}

VECTORISED bool qp_solve(struct qp *qp, double tolerance, double *x)
{
    for (int step = 0;; step++) {
        int broken = step % PRICING_PERIOD ? most_broken(qp, tolerance, false) : -1;
        if (broken < 0 && (broken = most_broken(qp, tolerance, true)) < 0)
            break;
        if (qp->budget-- <= 0 || !enforce(qp, broken))
            return false;
        update_point(qp);
    }
    memcpy(x, qp->y, qp->size * sizeof *x);
    cholesky_backward(&qp->metric, x);
    return true;
}

void qp_forget(struct qp *qp, double slack)
{
    int kept = qp->binding;
    for (int i = qp->binding; i < qp->count; i++) {
        const struct row row = qp->rows[i];
        if (-row.excess * row.length <= slack) {
            qp->rows[i] = qp->rows[kept];
            qp->rows[kept++] = row;
        }
    }
    qp->count = kept;
}

int qp_binding_count(const struct qp *qp)
{
    return qp->binding;
}

int qp_binding_tag(const struct qp *qp, int index)
{
    return qp->rows[index].tag;
}

double qp_multiplier(const struct qp *qp, int index)
{
    return qp->rows[index].multiplier / qp->rows[index].length;
}
