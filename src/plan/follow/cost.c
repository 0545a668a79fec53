/* The cost of a horizon: squares that are taken twice in each span. */
#include <string.h>

#include "math/simd.h"
#include "plan/follow/problem.h"

/* Huber's loss: the end's tilt pulls no harder than this, so joints' limits win, m^2/rad. */
#define MOST_RIGHTING 200.0

struct sum {
    const struct problem *problem;
    double *hessian, *gradient;
    double row[MAX_UNKNOWNS + QUAD]; /* the gradient of the next residual; else zero */
};

/* Costs a residual by `weight`, and its change by `change`. Its row spans these steps. */
static void add_square(struct sum *sum, int from, int to, double residual, double weight,
                       double change)
{
    const struct problem *problem = sum->problem;
    const int first = problem->basis[from].first * problem->joints;
    const int end = (problem->basis[to].first + problem->basis[to].count) * problem->joints;
    for (int i = first; i < end; i++) {
        sum->gradient[i] += square(weight) * residual * sum->row[i];
        /* This runs a little past the diagonal, where nothing is read. */
        quads_add_scaled(sum->hessian + i * (problem->points + SLACKS), sum->row,
                         (square(weight) + square(change)) * sum->row[i], first, i + 1);
    }
    memset(sum->row + first, 0, (end - first) * sizeof *sum->row);
}

static const struct vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

static void add_miss(struct sum *sum, const struct objective *objective, int step)
{
    const struct problem *problem = sum->problem;
    const double lead = LOOK_AHEAD * (1 - exp(-step * problem->trial.dt / LOOK_AHEAD));
    const struct vec3 miss =
        vec3_sub(problem->at[step].cup.pose.position,
                 vec3_add_scaled(objective->target, objective->velocity, lead));
    for (int c = 0; c < 3; c++) {
        row_add_wrench(problem, step, (struct vec3){0}, &(struct wrench){.push = axes[c]},
                       sum->row);
        add_square(sum, step, step, vec3_dot(miss, axes[c]),
                   objective->weights.miss + (step == problem->steps ? objective->weights.end : 0),
                   0);
    }
}

static void add_speed(struct sum *sum, double weight, int step)
{
    const struct problem *problem = sum->problem;
    for (int c = 0; c < 3 && weight > 0 && step < problem->steps; c++) {
        for (int side = -1; side <= 1; side += 2) {
            const struct wrench by = {.push = vec3_scale(axes[c], side / (2 * problem->trial.dt))};
            row_add_wrench(problem, step + side, (struct vec3){0}, &by, sum->row);
        }
        add_square(sum, step - 1, step + 1, vec3_dot(problem->at[step].cup.velocity, axes[c]),
                   weight, 0);
    }
}

/* At the end, where the cup rests, the force across it is its tilt. */
static void add_forces(struct sum *sum, const struct objective *objective, int step,
                       struct vec3 point)
{
    const struct problem *problem = sum->problem;
    const struct weights *weights = &objective->weights;
    const struct vec3 force = slosh_force_at(&problem->drives[step], point);
    const int last = step < problem->steps ? step + 1 : step;
    const double tilt =
        lesser(weights->tilt, sqrt(MOST_RIGHTING * GRAVITY / (hypot(force.x, force.y) + 1e-9)));
    for (int c = 0; c < (last > step ? 3 : 2); c++) {
        struct wrench around[3] = {0};
        wrenches_of_drive(problem, step, point,
                          &(struct slosh_drive){.force = vec3_scale(axes[c], 1 / GRAVITY)},
                          &around[1]);
        for (int i = step - 1; i <= last; i++)
            row_add_wrench(problem, i, point, &around[i - step + 1], sum->row);
        const double felt = vec3_dot(force, axes[c]) / GRAVITY;
        if (c == 2)
            add_square(sum, step - 1, last, felt - 1, weights->heave, weights->heave_change);
        else
            add_square(sum, step - 1, last, felt, last > step ? weights->side : tilt,
                       objective->damping * weights->side_change);
    }
}

static void add_effort(struct sum *sum, const struct objective *objective, int step,
                       enum derivative order)
{
    const struct problem *problem = sum->problem;
    const struct joint_limits *limits = &problem->limits->rig->robot.limits;
    const double *const units[] = {NULL, limits->speed, limits->accel, limits->jerk};
    const struct basis *basis = &problem->basis[step];
    const double weight = square(objective->weights.effort[order]);
    const double curvature = weight + square(objective->damping * objective->weights.change[order]);
    for (int j = 0; j < problem->joints; j++) {
        const double scale = order == ORDER_ANGLE ? 1 : 1 / square(units[order][j]);
        const double value = horizon_value(&problem->trial, step, order, j) -
                             (order == ORDER_ANGLE ? objective->posture[j] : 0);
        for (int k = 0; k < basis->count; k++) {
            const int i = (basis->first + k) * problem->joints + j;
            const double slope = scale * basis->weight[order][k];
            double *row = sum->hessian + i * (problem->points + SLACKS);
            sum->gradient[i] += weight * slope * value;
            for (int l = 0; l <= k; l++)
                row[i - (k - l) * problem->joints] += curvature * slope * basis->weight[order][l];
        }
    }
}

VECTORISED void cost_add(const struct problem *problem, const struct objective *objective,
                         double *hessian, double *gradient)
{
    struct sum sum = {problem, hessian, gradient, {0}};
    const struct payload *payload = problem->limits->payload;
    const struct vec3 point = {0, 0, payload ? -payload_main_mode(payload).depth : 0};
    for (int step = problem->steps; step > 0; step -= problem->trial.span_steps / 2) {
        add_miss(&sum, objective, step);
        add_speed(&sum, objective->weights.speed, step);
        add_forces(&sum, objective, step, point);
        for (enum derivative order = 0; order < ORDERS; order++)
            add_effort(&sum, objective, order == ORDER_JERK ? step - 1 : step, order);
    }
}
