#include "study/tuning/learn_step.h"

#include <cblas.h>
#include <lapacke.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"

/* Costs against the wave's own, in m of wave for each rad of a point. */
#define CHANGE_COST 0.02
#define SIZE_COST 0.005

enum { REWEIGHINGS = 3, NEWTON_STEPS = 30, HALVINGS = 8 };

/* Minimises x' curve x / 2 + slope' x, plus `stiffness` / 2 times each squared excess of a limit.
 */
struct problem {
    const struct learn_model *model;
    int size;
    double *curve, *slope;
    double stiffness;
    double *hessian, *gradient, *trial; /* scratch */
};

/* The joints' limits are linear, so a plan that rides one may stay on it. */
static double bound_of(const struct plan_sample *sample, int k)
{
    return k < USE_TORQUE ? greater(0.995, fabs(sample->use[k])) : 0.985;
}

static void add_excess(struct problem *problem, const struct plan_sample *sample, int k,
                       double excess)
{
    size_t first = sample->first_point * JOINTS;
    const float *row = sample->use_slope[k];
    for (int a = 0; a < USE_REACH * JOINTS; a++) {
        double *column = problem->hessian + (first + a) * problem->size + first;
        problem->gradient[first + a] += problem->stiffness * excess * row[a];
        for (int b = 0; b <= a; b++)
            column[b] += problem->stiffness * row[a] * row[b];
    }
}

/* With `derive`, also leaves the gradient and the upper half of the Hessian. */
static double cost_at(struct problem *problem, const double *x, bool derive)
{
    const struct learn_model *model = problem->model;
    int size = problem->size;
    double cost = 0;
    for (int a = 0; a < size; a++) {
        double bend = cblas_ddot(size, problem->curve + (size_t)a * size, 1, x, 1);
        cost += x[a] * (bend / 2 + problem->slope[a]);
        if (derive)
            problem->gradient[a] = bend + problem->slope[a];
    }
    if (derive)
        memcpy(problem->hessian, problem->curve, (size_t)size * size * sizeof(double));
    for (const struct plan_sample *at = model->samples; at < model->samples + model->steps; at++) {
        for (int k = 0; k < USES; k++) {
            double use = at->use[k];
            for (int i = 0; i < USE_REACH * JOINTS; i++)
                use += at->use_slope[k][i] * x[at->first_point * JOINTS + i];
            double excess = dead_zone(use, bound_of(at, k));
            cost += problem->stiffness / 2 * square(excess);
            if (derive && excess != 0)
                add_excess(problem, at, k, excess);
        }
    }
    return cost;
}

/* False once no step helps. */
static bool newton_step(struct problem *problem, double *x)
{
    int size = problem->size;
    double cost = cost_at(problem, x, true), *way = problem->gradient;
    if (LAPACKE_dposv(LAPACK_COL_MAJOR, 'U', size, 1, problem->hessian, size, way, size) != 0)
        return false;
    for (int i = 0; i < 3 * HALVINGS; i++) {
        for (int a = 0; a < size; a++)
            problem->trial[a] = x[a] - ldexp(way[a], -i);
        double gain = cost - cost_at(problem, problem->trial, false);
        if (gain > 0) {
            memcpy(x, problem->trial, size * sizeof *x);
            return i > 0 || gain > 1e-5;
        }
    }
    return false;
}

/* The higher a crest that `x` should leave, the more it weighs: it is the peak that spills. */
static void weigh_waves(const struct learn_model *model, const double *unforced, const double *x,
                        double *weights)
{
    int rows = (int)model->wave_count * WAVE_VALUES;
    memcpy(weights, unforced, rows * sizeof *weights);
    cblas_dgemv(CblasColMajor, CblasNoTrans, rows, (int)model->unknowns, 1, model->wave_slope, rows,
                x, 1, 1, weights, 1);
    double peak = 1e-9;
    for (int row = 0; row < rows; row += 2) {
        weights[row] = hypot(weights[row], weights[row + 1]);
        peak = greater(peak, weights[row]);
    }
    for (int row = 0; row < rows; row += 2)
        weights[row] = weights[row + 1] = 0.2 + square(weights[row] / peak);
}

/* The mean weighted square of the wave, plus the costs of the correction; in mm^2. */
static void pose(struct problem *problem, const struct learn_step *step, const double *from,
                 const double *unforced, const double *weights)
{
    const struct learn_model *model = problem->model;
    int size = problem->size, rows = (int)model->wave_count * WAVE_VALUES;
    const double scale = 1e6 * LEARN_STEP * WAVE_STRIDE / PITCHES;
    double *scaled = allocated(malloc((size_t)rows * size * sizeof *scaled));
    for (size_t i = 0; i < (size_t)rows * size; i++)
        scaled[i] = scale * weights[i % rows] * model->wave_slope[i];
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, size, size, rows, 1, scaled, rows,
                model->wave_slope, rows, 0, problem->curve, size);
    cblas_dgemv(CblasColMajor, CblasTrans, rows, size, 1, scaled, rows, unforced, 1, 0,
                problem->slope, 1);
    free(scaled);
    for (int a = 0; a < size; a++) {
        double change = 1e6 * square(CHANGE_COST * step->caution[a % JOINTS]);
        problem->curve[(size_t)a * size + a] += change + 1e6 * square(SIZE_COST);
        problem->slope[a] -= change * from[a];
    }
}

static void solve(const struct learn_model *model, const struct learn_step *step,
                  const double *from, double *x)
{
    size_t size = model->unknowns, rows = model->wave_count * WAVE_VALUES;
    double *memory = allocated(calloc(2 * size * size + 3 * size + 2 * rows, sizeof *memory));
    double *vectors = memory + 2 * size * size, *unforced = vectors + 3 * size,
           *weights = unforced + rows;
    struct problem problem = {
        model,          (int)size,         memory, vectors, 1, memory + size * size,
        vectors + size, vectors + 2 * size};
    memcpy(unforced, step->waves, rows * sizeof *unforced);
    cblas_dgemv(CblasColMajor, CblasNoTrans, (int)rows, (int)size, -1, model->wave_slope, (int)rows,
                from, 1, 1, unforced, 1);
    memcpy(x, from, size * sizeof *x);
    for (int round = 0; round < REWEIGHINGS; round++) {
        weigh_waves(model, unforced, x, weights);
        pose(&problem, step, from, unforced, weights);
        problem.stiffness = 3 * pow(30, round);
        for (int i = 0; i < NEWTON_STEPS && newton_step(&problem, x);)
            i++;
    }
    free(memory);
}

/* To what its file can say in a few figures. */
static double rounded(double angle)
{
    char text[QUANTITY_SIZE];
    snprintf(text, sizeof text, "%.5f deg", angle / DEGREE);
    unit_parse(text, UNIT_ANGLE, &angle, &(struct error){0});
    return angle;
}

void learn_step(const struct learn_model *model, const struct learn_step *step,
                struct correction *next)
{
    double from[CORRECTION_POINTS * JOINTS] = {0}, best[CORRECTION_POINTS * JOINTS];
    for (size_t i = 0; i < model->unknowns; i++)
        from[i] = step->from->points[i / JOINTS].angle[i % JOINTS];
    solve(model, step, from, best);
    *next = model->zero;
    for (int halving = 0; halving < HALVINGS; halving++) {
        for (size_t i = 0; i < model->unknowns; i++) {
            double angle = from[i] + ldexp(best[i] - from[i], -halving);
            next->points[i / JOINTS].angle[i % JOINTS] = rounded(angle);
        }
        if (learn_model_allows(model, next))
            return;
    }
    *next = *step->from;
}
