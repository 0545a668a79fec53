/*
 * Norm-optimal learning as a quadratic program, with the planner's limits added as cutting planes:
 * each round, those that the corrected plan breaks, linearised where it breaks them.
 */
#include <cblas.h>
#include <stdlib.h>
#include <string.h>

#include "math/qp.h"
#include "study/tuning/learn_model.h"

/* Costs against the wave's own, in m of wave for each rad of a point. */
#define CHANGE_COST 0.12 /* for a joint that moves the cup by a metre for each radian */
#define LEAST_LEVER 0.08 /* that a joint counts as having, m */
#define SIZE_COST 0.005
#define NARROW_PLAY (0.3 * DEGREE) /* an upright joint with more rattles if it is corrected */

#define AIM 0.99   /* of a limit that a cut aims for, unless the plan itself uses more */
#define SLACK 1e-3 /* by which a use may then pass that */
#define FINEST (1e-5 * DEGREE) /* that a file says */

#define LEARNED_LIMITS (ALL_LIMITS & ~WAVE_LIMITS)

enum { MOST_ROUNDS = 40, SPARE_ROWS = 2000 };

struct program {
    const struct learn_model *model;
    struct limits limits;
    struct qp *qp;
    double *x; /* rad */
    struct correction *next;
};

/* The wave's mean square in mm^2, in which a crest weighs more: it is the peak that spills. */
static bool set_cost(struct program *program, const struct correction *from, const double *waves,
                     double caution)
{
    const struct learn_model *model = program->model;
    const int n = model->unknowns, rows = model->rows, points = (int)model->zero.count;
    double *hessian = allocated(calloc((size_t)n * (n + rows + 1) + rows, sizeof *hessian));
    double *weighed = hessian + (size_t)n * n, *gradient = weighed + (size_t)n * rows;
    double *unforced = memcpy(gradient + n, waves, rows * sizeof *waves), peak = 1e-9;
    learn_model_shift(model, from, &model->zero, unforced);
    for (int row = 0; row < rows; row += 2)
        peak = greater(peak, hypot(waves[row], waves[row + 1]));
    for (int row = 0; row < rows; row++) {
        double crest = hypot(waves[row & ~1], waves[row | 1]) / peak;
        double weight = (0.4 + square(crest)) * 1e6 * LEARN_STEP * WAVE_STRIDE / FREQUENCY_SCALES;
        for (size_t a = 0; a < (size_t)n; a++)
            weighed[a * rows + row] = weight * model->wave_slope[a * rows + row];
    }
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, n, n, rows, 1, weighed, rows,
                model->wave_slope, rows, 0, hessian, n);
    cblas_dgemv(CblasColMajor, CblasTrans, rows, n, 1, weighed, rows, unforced, 1, 0, gradient, 1);

    struct robot_frames frames;
    const struct robot *robot = &model->settings->rig.robot;
    robot_place(robot, model->samples[0].joints.angle, &frames);
    for (int a = 0; a < n; a++) {
        struct vec3 rate = robot_point_rate(&frames, a / points, frames.cup.position);
        double change =
            square(1e3 * CHANGE_COST * caution * greater(vec3_length(rate), LEAST_LEVER));
        if (robot_joint_is_upright(&frames, a / points))
            change *= 1 + pow(robot->servos[a / points].backlash / NARROW_PLAY, 3);
        hessian[(size_t)a * n + a] += change + square(1e3 * SIZE_COST);
        gradient[a] -= change * from->points[a % points].angle[a / points];
    }
    bool definite = qp_begin(program->qp, hessian, gradient);
    free(hessian);
    return definite;
}

static void instant_of(struct program *program, const struct correction *correction, int step,
                       struct instant *at)
{
    const struct plan_sample *sample = &program->model->samples[step];
    struct joint_state joints = sample->joints, before = sample[-1].joints;
    correction_add(correction, step * LEARN_STEP, &joints);
    correction_add(correction, (step - 1) * LEARN_STEP, &before);
    double jerk[MAX_JOINTS];
    for (int j = 0; j < MAX_JOINTS; j++)
        jerk[j] = (joints.accel[j] - before.accel[j]) / LEARN_STEP;
    program->limits.of.corridor = sample->corridor;
    instant_init(at, &program->limits, &joints, jerk);
    at->path = &sample->path;
}

/* Adds `slope`, by one derivative of each joint at this time, to a row over the points. */
static void add_slope(const struct program *program, double *row, double time, int order,
                      const double slope[MAX_JOINTS], double scale)
{
    const int points = (int)program->model->zero.count;
    double weights[SPLINE_REACH];
    int first = correction_basis(&program->model->zero, time, order, weights);
    for (int i = first < 0 ? -first : 0; i < CORRECTION_REACH && first + i < points; i++)
        for (int j = 0; j < program->model->unknowns / points; j++)
            row[j * points + first + i] += scale * slope[j] * weights[i];
}

/* Asks that a use's size, linearised here, fall by `excess`. */
static void cut(struct program *program, int step, const struct use *use,
                double (*gradient)[ORDERS][MAX_JOINTS], double excess)
{
    double *row = qp_next_row(program->qp), time = step * LEARN_STEP;
    for (int i = 0; row && i < use_width(use); i++) {
        double scale = use[i].value / use_size(use);
        for (int order = 0; order < ORDER_JERK; order++)
            add_slope(program, row, time, order, gradient[i][order], scale);
        add_slope(program, row, time, ORDER_ACCEL, gradient[i][ORDER_JERK], scale / LEARN_STEP);
        add_slope(program, row, time - LEARN_STEP, ORDER_ACCEL, gradient[i][ORDER_JERK],
                  -scale / LEARN_STEP);
    }
    if (row)
        qp_add_row(program->qp,
                   cblas_ddot(program->model->unknowns, row, 1, program->x, 1) - excess, 0);
}

/* Gives whether the corrected plan holds its limits at this step, and cuts those that it breaks. */
static bool holds_at(struct program *program, int step)
{
    struct instant at;
    struct use planned[ALL_USES], uses[ALL_USES];
    double gradient[ALL_USES][ORDERS][MAX_JOINTS];
    instant_of(program, &program->model->zero, step, &at);
    constraints_measure(&program->limits, LEARNED_LIMITS, &at, planned);
    instant_of(program, program->next, step, &at);
    const int count = constraints_measure(&program->limits, LEARNED_LIMITS, &at, uses);
    bool holds = true;
    for (int i = 0; i < count; i += use_width(&uses[i])) {
        double excess = use_size(&uses[i]) - greater(AIM, use_size(&planned[i]));
        if (excess <= SLACK)
            continue;
        if (holds)
            constraints_gradient(&program->limits, LEARNED_LIMITS, &at, gradient);
        holds = false;
        cut(program, step, &uses[i], &gradient[i], excess);
    }
    return holds;
}

static bool solve(struct program *program)
{
    const struct learn_model *model = program->model;
    const size_t points = model->zero.count;
    for (int round = 0; round < MOST_ROUNDS && qp_solve(program->qp, SLACK / 10, program->x);
         round++) {
        qp_forget(program->qp, 0.1);
        for (int a = 0; a < model->unknowns; a++) {
            double angle = clamp(program->x[a], -0.99 * CORRECTION_MOST, 0.99 * CORRECTION_MOST);
            program->next->points[a % points].angle[a / points] =
                FINEST * nearbyint(angle / FINEST);
        }
        bool holds = true;
        for (int step = 1; step < model->steps; step++)
            holds = holds_at(program, step) && holds;
        if (holds)
            return true;
    }
    return false;
}

void learn_step(const struct learn_model *model, const struct correction *from, const double *waves,
                double caution, struct correction *next)
{
    const struct settings *settings = model->settings;
    struct program program = {
        model,
        {&settings->rig, &settings->profile.payload, .of = settings->profile.limits},
        qp_create(model->unknowns, model->unknowns + SPARE_ROWS),
        allocated(calloc(model->unknowns, sizeof(double))),
        next};
    *next = model->zero;
    if (!set_cost(&program, from, waves, caution) || !solve(&program))
        *next = *from;
    free(program.qp);
    free(program.x);
}
