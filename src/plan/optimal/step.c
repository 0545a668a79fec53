/*
 * Of tens of thousands of limits about a hundred bind, and only those that a step breaks are ever
 * written down. Those that bound in one round start the next.
 */
#include "plan/optimal/step.h"

#include <cblas.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

/* Costs are shares of the duration. */
#define EXCESS_PRICE 1000.0 /* more than any limit is worth, even to the wave of a hurried move */
#define ROUGHNESS 0.005     /* for a joint at its limit of acceleration, or of jerk, all the way */
#define RATTLING 0.03       /* the same for a joint that rattles, at the seed's acceleration */
#define STRETCH_SIZE 1.5    /* for the square of the stretch */

/* In a step's size, a change of speed or acceleration counts as the angle it makes in this, s. */
#define STEP_TIME 0.1

#define LEAST_RATTLE 0.05     /* rad/s^2 */
#define FAR_FROM_BINDING 0.02 /* excess */

enum { MOST_SCANS = 40 }; /* for one step, which usually needs about six */

static const double differences[ORDERS][SPAN_POINTS] = {{1}, {-1, 1}, {1, -2, 1}, {-1, 3, -3, 1}};

static double difference_at(const struct curve *curve, int order, int first, int joint)
{
    double sum = 0;
    for (int k = 0; k <= order; k++)
        sum += differences[order][k] * curve->points[first + k][joint];
    return sum;
}

/* Gravity keeps other gears closed, but one on an upright axis rattles as its torque reverses. */
static bool rattles(const struct task *task, int joint)
{
    struct robot_frames frames;
    robot_place(&task->rig->robot, task->from, &frames);
    return !task->rig->exact && task->rig->robot.servos[joint].backlash > 0 &&
           fabs(frames.links[joint].rotation.z.z) > 0.98;
}

/*
 * A small cost on acceleration and jerk keeps joints from shaking where that gains nothing. For one
 * that rattles it is against what the seed needed, so that it stays still if it can.
 */
static void weigh_roughness(struct program *program, int joint)
{
    const struct curve *seed = &program->problem->curve;
    const struct joint_limits *most = &program->problem->task->rig->robot.limits;
    double accel = most->accel[joint], jerk = most->jerk[joint], weight = ROUGHNESS;
    if (rattles(program->problem->task, joint)) {
        double needed = LEAST_RATTLE;
        for (int first = 0; first <= seed->spans; first++)
            needed = greater(needed, fabs(difference_at(seed, 2, first, joint)) *
                                         square(seed->spans / seed->duration));
        accel = lesser(accel, needed);
        jerk = lesser(jerk, accel / STEP_TIME);
        weight = RATTLING;
    }
    program->roughness[2][joint] = weight / square(accel);
    program->roughness[3][joint] = weight / square(jerk);
}

/* Adds one squared difference of the points to the cost: as roughness, and as the step's size. */
static void add_difference(struct program *program, int order, int first, double size, double mean)
{
    const struct curve *curve = &program->problem->curve;
    for (int a = 0; a <= order; a++) {
        int row = curve_unknown_of(curve, first + a);
        for (int j = 0; j < JOINTS && row >= 0; j++) {
            double roughness = mean * program->roughness[order][j];
            program->gradient[row + j] +=
                roughness * differences[order][a] * difference_at(curve, order, first, j);
            for (int b = 0; b <= a; b++) {
                int column = curve_unknown_of(curve, first + b);
                if (column >= 0)
                    program->hessian[(row + j) * program->size + column + j] +=
                        (mean * size + roughness) * differences[order][a] * differences[order][b];
            }
        }
    }
}

static bool set_cost(struct program *program, double caution)
{
    const struct curve *curve = &program->problem->curve;
    int n = program->size, extra = n - EXTRA_UNKNOWNS;
    memset(program->hessian, 0, n * n * sizeof(double));
    memset(program->gradient, 0, n * sizeof(double));
    for (int order = 0; order < ORDERS; order++) {
        double size = order < 3 ? caution * pow(STEP_TIME, 2 * order) : 0;
        /* Turns a sum of squared differences into the mean square of a derivative. */
        double mean = pow(curve->spans / curve->duration, 2 * order) / curve->spans;
        for (int first = 0; first + order < curve->spans + FIXED_POINTS; first++)
            add_difference(program, order, first, size, mean);
    }
    /* A wave that is already well under its limit is worth less to lower. */
    double worth = lesser(level_unit(program->limits), 1);
    program->gradient[extra + UNKNOWN_GOAL] = worth;
    program->hessian[(extra + UNKNOWN_GOAL) * (n + 1)] =
        stretches(program->problem) ? STRETCH_SIZE * (1 + caution) : worth;
    program->gradient[extra + UNKNOWN_EXCESS] = EXCESS_PRICE;
    program->hessian[(extra + UNKNOWN_EXCESS) * (n + 1)] = EXCESS_PRICE;
    return qp_begin(program->qp, program->hessian, program->gradient);
}

/* Writes the cuts from `first` on as rows, for as long as there is room. */
static void add_rows(struct program *program, int first)
{
    for (int i = first; i < program->cuts.count; i++) {
        double *row = qp_next_row(program->qp);
        if (!row)
            return;
        double excess =
            optimal_cut_excess(program->limits, program->problem, &program->cuts.at[i], row);
        qp_add_row(program->qp, -excess, i);
    }
}

static void keep_binding_cuts(struct program *program)
{
    struct cut kept[MOST_SPANS * JOINTS];
    int count = 0;
    for (int i = 0; i < qp_binding_count(program->qp); i++) {
        int tag = qp_binding_tag(program->qp, i);
        if (tag < 0)
            continue;
        program->multipliers[count] = qp_multiplier(program->qp, i);
        kept[count++] = program->cuts.at[tag];
    }
    memcpy(program->cuts.at, kept, count * sizeof *kept);
    program->cuts.count = count;
}

bool optimal_find_step(struct program *program, double caution, double tolerance)
{
    if (!set_cost(program, caution))
        return false;
    /* The excess may not be negative. */
    qp_next_row(program->qp)[program->size - EXTRA_UNKNOWNS + UNKNOWN_EXCESS] = -1;
    qp_add_row(program->qp, 0, -1);
    add_rows(program, 0);
    qp_guess_binding(program->qp);
    for (int pass = 0; pass < MOST_SCANS; pass++) {
        if (!qp_solve(program->qp, tolerance / 2, program->step))
            return false;
        int known = program->cuts.count;
        optimal_find_cuts(program->limits, program->problem, program->step, tolerance,
                          &program->cuts);
        if (program->cuts.count == known)
            break;
        qp_forget(program->qp, FAR_FROM_BINDING);
        add_rows(program, known);
    }
    keep_binding_cuts(program);
    return true;
}

double optimal_step_size(const struct program *program)
{
    double product[MOST_SPANS * JOINTS];
    int n = program->size - 1; /* without the excess */
    cblas_dsymv(CblasRowMajor, CblasLower, n, 1, program->hessian, program->size, program->step, 1,
                0, product, 1);
    return cblas_ddot(n, product, 1, program->step, 1);
}

double optimal_unavoidable_excess(const struct program *program)
{
    return program->step[program->size - EXTRA_UNKNOWNS + UNKNOWN_EXCESS];
}

double optimal_excess_cost(const struct program *program)
{
    double sum = 0, row[MOST_SPANS * JOINTS] = {0};
    for (int i = 0; i < program->cuts.count; i++)
        sum += program->multipliers[i] *
               (optimal_cut_excess(program->limits, program->problem, &program->cuts.at[i], row) -
                optimal_unavoidable_excess(program));
    return sum;
}

void optimal_program_init(struct program *program, const struct problem *problem,
                          const struct bounds *limits)
{
    int size = curve_unknowns(&problem->curve) + EXTRA_UNKNOWNS, cuts = 40 * size;
    *program = (struct program){.problem = problem,
                                .limits = limits,
                                .size = size,
                                .qp = qp_create(size, 6 * size),
                                .cuts = {allocated(malloc(cuts * sizeof(struct cut))), 0, cuts},
                                .hessian = allocated(malloc(size * size * sizeof(double)))};
    for (int j = 0; j < JOINTS; j++)
        weigh_roughness(program, j);
}

void optimal_program_free(struct program *program)
{
    qp_destroy(program->qp);
    free(program->cuts.at);
    free(program->hessian);
}
