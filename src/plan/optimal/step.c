/*
 * Constraint generation: of tens of thousands of rows about a hundred are active, and only those
 * that a step breaks are ever written down. Those that were active in one round start the next.
 */
#include "plan/optimal/step.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "model/dynamics.h"

/* Costs are shares of the duration. */
#define ROUGHNESS 0.005     /* for a joint at its limit of acceleration, or of jerk, all the way */
#define RATTLING 0.5        /* the same for a joint that rattles, at the seed's acceleration */
#define SOFT_ROUGHNESS 0.06 /* the same on a soft arm, which follows a smooth motion best */
#define STICKING 400.0      /* more, by the square of load friction over stall torque */
#define STRETCH_SIZE 1.5    /* for the square of the stretch */

/* Exact-penalty weights; each must exceed the sum of the Lagrange multipliers. */
#define DURATION_PENALTY 20
#define WAVE_PENALTY 1000

/* In a step's size, a change of speed or acceleration counts as the angle it makes in this, s. */
#define STEP_TIME 0.1

#define LEAST_RATTLE 0.05     /* rad/s^2 */
#define FAR_FROM_ACTIVE 0.005 /* violation */
#define GOAL_WEIGHT 100.0 /* violation for each metre or radian that the cup ends off its goal */

static const double differences[ORDERS][SPAN_POINTS] = {{1}, {-1, 1}, {1, -2, 1}, {-1, 3, -3, 1}};

static double difference_at(const struct spline *spline, int order, int first, int coordinate)
{
    double sum = 0;
    for (int k = 0; k <= order; k++)
        sum += differences[order][k] * spline->points[(first + k) * spline->width + coordinate];
    return sum;
}

static bool rattles(const struct task *task, int joint)
{
    const struct rig *rig = task->limits.rig;
    struct robot_frames frames;
    robot_place(&rig->robot, task->start->joints.angle, &frames);
    return !rig->exact && rig->robot.servos[joint].backlash > 0 &&
           robot_joint_is_upright(&frames, joint);
}

/* Each reversal of a loaded joint is a step in its friction, which is never quite known. */
static double sticking(const struct task *task, int joint)
{
    const struct robot *robot = &task->limits.rig->robot;
    const struct servo *servo = &robot->servos[joint];
    struct robot_frames frames;
    double load[MAX_JOINTS];
    robot_place(robot, task->start->joints.angle, &frames);
    robot_torques(robot, &frames, &task->start->joints, load);
    return STICKING * square(servo->load_friction * load[joint] / servo->stall_torque);
}

/*
 * A small cost on acceleration and jerk keeps joints from shaking where that gains nothing. For one
 * that rattles it is against what the seed needed, so that it stays still if it can.
 */
static void weigh_roughness(struct program *program, int joint)
{
    const struct task *task = program->problem->task;
    const struct spline *seed = &program->problem->spline;
    const struct joint_limits *most = &task->limits.rig->robot.limits;
    const bool soft = !task->limits.rig->exact && !task->joint_path;
    double accel = most->accel[joint], jerk = most->jerk[joint],
           weight = soft ? SOFT_ROUGHNESS : ROUGHNESS;
    if (!task->joint_path && rattles(task, joint)) {
        double needed = LEAST_RATTLE;
        for (int first = 0; first <= seed->spans; first++)
            needed = greater(needed, fabs(difference_at(seed, 2, first, joint)) *
                                         square(seed->spans / seed->length));
        accel = lesser(accel, needed);
        jerk = lesser(jerk, accel / STEP_TIME);
        weight = RATTLING;
    }
    program->roughness[ORDER_ACCEL][joint] =
        (weight + (soft ? sticking(task, joint) : 0)) / square(accel);
    program->roughness[ORDER_JERK][joint] = weight / square(jerk);
}

/* Adds one squared difference of the points to the cost: as roughness, and as the step's size. */
static void add_difference(struct program *program, int order, int first, double size, double mean)
{
    const struct problem *problem = program->problem;
    for (int c = 0; c < problem->spline.width; c++) {
        const double roughness = mean * program->roughness[order][c];
        const double slope = roughness * difference_at(&problem->spline, order, first, c);
        for (int a = 0; a <= order; a++) {
            if (column_of(problem, first + a) < 0)
                continue;
            const int row = program->unknown_of[column_of(problem, first + a) + c];
            program->gradient[row] += slope * differences[order][a];
            for (int b = 0; b <= order; b++)
                if (column_of(problem, first + b) >= 0)
                    program->hessian[row * program->size +
                                     program->unknown_of[column_of(problem, first + b) + c]] +=
                        (mean * size + roughness) * differences[order][a] * differences[order][b];
        }
    }
}

static bool set_cost(struct program *program, double damping)
{
    const struct problem *problem = program->problem;
    const struct spline *spline = &problem->spline;
    const int n = program->size, extra = problem->columns;
    memset(program->hessian, 0, n * sizeof(double) * n);
    memset(program->gradient, 0, n * sizeof(double));
    for (int order = 0; order < ORDERS; order++) {
        const double size = order < ORDER_JERK ? damping * pow(STEP_TIME, 2 * order) : 0;
        /* Turns a sum of squared differences into the mean square of a derivative. */
        const double mean = pow(spline->spans / spline->length, 2 * order) / spline->spans;
        for (int first = 0; first + order < spline_points(spline); first++)
            add_difference(program, order, first, size, mean);
    }
    /* A wave that is already well under its limit is worth less to lower. */
    const double worth = lesser(level_unit(problem), 1);
    program->gradient[extra + COLUMN_GOAL] = worth;
    program->hessian[(extra + COLUMN_GOAL) * (n + 1)] =
        stretches(problem) ? STRETCH_SIZE * (1 + damping) : worth;
    const double penalty = stretches(problem) ? DURATION_PENALTY : WAVE_PENALTY;
    program->gradient[extra + COLUMN_VIOLATION] = penalty;
    program->hessian[(extra + COLUMN_VIOLATION) * (n + 1)] = penalty;
    return qp_begin(program->qp, program->hessian, program->gradient);
}

/* The cup's place and axis at a free end, and any yaw, as pairs of opposite rows. */
static void hold_goal(struct program *program)
{
    const struct problem *problem = program->problem;
    const struct spline *spline = &problem->spline;
    const struct joint_state end = joints_on_spline(spline, spline->length);
    struct robot_frames frames;
    robot_place(&problem->task->limits.rig->robot, end.angle, &frames);
    for (int i = 0; i < 2 * (MIN_JOINTS + problem->task->holds_yaw); i++) {
        double *row = qp_next_row(program->qp);
        for (int j = 0; j < spline->width; j++) {
            const struct vec3 moves = robot_point_rate(&frames, j, frames.cup.position);
            const struct vec3 turns = frames.links[j].rotation.z;
            const double rates[] = {moves.x, moves.y, moves.z, turns.x, turns.y, turns.z};
            row[program->unknown_of[column_of(problem, spline->spans) + j]] =
                (i % 2 ? -GOAL_WEIGHT : GOAL_WEIGHT) * rates[i / 2];
        }
        qp_add_row(program->qp, 0, -1);
    }
}

static double cut_row(const struct problem *problem, const struct cut *cut, double *row)
{
    return LIMIT_BIT(cut->limit) & WAVE_LIMITS ? sloshing_row(problem, cut, row)
                                               : bounds_row(problem, cut, row);
}

/* Writes the cuts from `first` on as rows, for as long as there is room. */
static void add_rows(struct program *program, int first)
{
    double *row, by_column[MOST_COLUMNS];
    for (int i = first; i < program->cuts.count && (row = qp_next_row(program->qp)); i++) {
        memset(by_column, 0, program->size * sizeof *by_column);
        by_column[program->problem->columns + COLUMN_VIOLATION] = -1;
        const double violation = cut_row(program->problem, &program->cuts.at[i], by_column);
        for (int column = 0; column < program->size; column++)
            row[program->unknown_of[column]] = by_column[column];
        qp_add_row(program->qp, -violation, i);
    }
}

static void keep_active_cuts(struct program *program)
{
    struct cut kept[MOST_COLUMNS];
    int count = 0;
    for (int i = 0; i < qp_binding_count(program->qp); i++) {
        const int tag = qp_binding_tag(program->qp, i);
        if (tag < 0)
            continue;
        program->multipliers[count] = qp_multiplier(program->qp, i);
        kept[count++] = program->cuts.at[tag];
    }
    memcpy(program->cuts.at, kept, count * sizeof *kept);
    program->cuts.count = count;
}

bool program_solve(struct program *program, double damping, double tolerance, int scans)
{
    const struct problem *problem = program->problem;
    const int n = program->size, violation = problem->columns + COLUMN_VIOLATION;
    if (!set_cost(program, damping))
        return false;
    qp_next_row(program->qp)[violation] = -1; /* it may not be negative */
    qp_add_row(program->qp, 0, -1);
    if (problem->free_end)
        hold_goal(program);
    add_rows(program, 0);
    qp_guess_binding(program->qp);
    double x[MOST_COLUMNS] = {0};
    for (int pass = 0, known = -1; program->cuts.count > known; pass++) {
        if (!qp_solve(program->qp, 0.9 * tolerance, x))
            return false;
        for (int column = 0; column < n; column++)
            program->step[column] = x[program->unknown_of[column]];
        if (pass == scans)
            break;
        known = program->cuts.count;
        struct scan scan = {program->step, tolerance + greater(x[violation], 0),
                            .cuts = &program->cuts};
        sloshing_scan(problem, &scan);
        bounds_scan(problem, &scan);
        qp_forget(program->qp, FAR_FROM_ACTIVE);
        add_rows(program, known);
    }
    keep_active_cuts(program);
    program->violation = x[violation];
    program->gain = 0;
    for (int i = 0; i < violation; i++)
        for (int k = i > SPAN_POINTS ? i - SPAN_POINTS : 0; k <= i; k++)
            program->gain += (k < i ? 2 : 1) * x[i] * program->hessian[i * n + k] * x[k];
    return true;
}

double program_violation_cost(const struct program *program)
{
    double sum = 0, row[MOST_COLUMNS] = {0};
    for (int i = 0; i < program->cuts.count; i++)
        sum += program->multipliers[i] *
               (cut_row(program->problem, &program->cuts.at[i], row) - program->violation);
    return sum;
}

void program_init(struct program *program, const struct problem *problem)
{
    const int size = problem->columns + EXTRA_COLUMNS, width = problem->spline.width;
    const int cuts = 40 * size + 2000, rows = 6 * size + 200;
    *program = (struct program){problem, size, qp_create(size, rows),
                                .cuts = {allocated(malloc(cuts * sizeof(struct cut))), 0, cuts},
                                .hessian = allocated(malloc(size * sizeof(double) * size))};
    for (int column = 0; column < size; column++)
        program->unknown_of[column] =
            column < problem->columns ? column % width * (problem->columns / width) + column / width
                                      : column;
    for (int c = 0; c < width; c++)
        weigh_roughness(program, c);
}

void program_free(struct program *program)
{
    free(program->qp);
    free(program->cuts.at);
    free(program->hessian);
}
