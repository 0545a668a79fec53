/*
 * Output-error identification: Gauss-Newton with a Gaussian prior and Cauchy-like weights, on the
 * simulated arm itself. A joint's angle hardly depends on the other joints' servos, so one run that
 * changes a figure in all of them gives each one's column of the Jacobian.
 */
#include "study/tuning/servo_fit.h"

#include <lapacke.h>
#include <stdlib.h>
#include <string.h>

#include "base/parallel.h"

#define MEMORY 0.2      /* of a miss: rows nearer in time are not independent, s */
#define NUDGE 0.06      /* of a difference: wide enough to step over the encoder's rounding */
#define STRIDE 0.6      /* the most that a figure changes in a round */
#define CLEAR_GAIN 0.97 /* of the cost, for a bending base to be believed */

enum { ROUNDS = 14, TRIES = 4, BASE_JOINTS = 2 };

enum figure {
    STIFFNESS,
    DAMPING,
    BACKLASH,
    FRICTION,
    LOAD_FRICTION,
    STICTION,
    ROTOR,
    DERIVATIVE,
    GEAR,
    DELAY,
    PAYLOAD,
    FIGURES
};
enum { UNKNOWNS = FIGURES * MAX_JOINTS };

/* An unknown is a change in units of the stated figure, or of `usual` if that is more. */
static const struct {
    size_t member;
    double usual;
    double least;       /* as a share of the stated figure */
    double own, shared; /* standard deviations of the prior: for one joint, and for all at once */
} figures[FIGURES] = {
    {offsetof(struct servo, stiffness), 0, 0.1, 0.15, 0.4},
    {offsetof(struct servo, damping), 0, 0.1, 0.15, 0.3},
    {offsetof(struct servo, backlash), 0.3 * DEGREE, 0, 0.4, 1},
    {offsetof(struct servo, friction), 0.05, 0, 0.3, 0.5},
    {offsetof(struct servo, load_friction), 0.2, 0, 0.15, 0.5},
    {offsetof(struct servo, stiction), 0.3, 0, 0.15, 0.5},
    {offsetof(struct servo, rotor_inertia), 0, 0.3, 0.2, 1},
    {offsetof(struct servo, derivative), 0, 0.01, 0.15, 0.5},
    {offsetof(struct servo, gear_stiffness), 0, 0.3, 0.1, 0.2},
    {offsetof(struct servo, delay), 0.005, 0, 0.02, 1},
    {0, 0, 0, 0.001, 0.15},
};

/* One set of figures, and how the arm then moves. */
struct guess {
    double x[UNKNOWNS];       /* figure by figure */
    double flex[BASE_JOINTS]; /* added beyond their encoders, rad/(N m) */
    struct played_row *played;
};

struct problem {
    const struct arm_recording *recording;
    const struct rig *rig;
    const struct payload *payload;
    int joints, size;
    double mass;              /* in the jaws, as stated, kg */
    double noise[MAX_JOINTS]; /* rad */
    double prior[UNKNOWNS][UNKNOWNS], hessian[UNKNOWNS][UNKNOWNS];
    struct guess best, tries[FIGURES];
};

static double unit_of(const struct problem *problem, enum figure figure, int j)
{
    const char *servo = (const char *)&problem->rig->robot.servos[j];
    return greater(*(const double *)(servo + figures[figure].member), figures[figure].usual);
}

static void rig_of(const struct problem *problem, const struct guess *guess, struct rig *rig)
{
    *rig = *problem->rig;
    for (int j = 0; j < problem->joints; j++) {
        struct servo *servo = &rig->robot.servos[j];
        for (int f = 0; f < PAYLOAD; f++) {
            double *value = (double *)((char *)servo + figures[f].member);
            *value = greater(*value + guess->x[f * problem->joints + j] * unit_of(problem, f, j),
                             *value * figures[f].least);
        }
        servo->delay = lesser(servo->delay, 0.1);
        if (j < BASE_JOINTS && guess->flex[j] > 0)
            servo->link_stiffness = 1 / guess->flex[j];
    }
    if (!problem->payload)
        return;
    rig->grasp.extra_mass += problem->mass * greater(guess->x[PAYLOAD * problem->joints], -1);
    rig_hold(rig, problem->payload, true);
}

static bool play_try(void *context, int index)
{
    struct problem *problem = context;
    struct rig rig;
    rig_of(problem, &problem->tries[index], &rig);
    arm_recording_play(problem->recording, &rig, true, problem->tries[index].played);
    return true;
}

/* Makes try `index` a copy of the best, to be changed. */
static struct guess *begin_try(struct problem *problem, int index)
{
    struct guess *guess = &problem->tries[index];
    struct played_row *played = guess->played;
    *guess = problem->best;
    guess->played = played;
    return guess;
}

/* The share of an independent measurement that a row is for one joint; 0 if it is not fitted. */
static double worth_of(const struct recorded_row *row, int j)
{
    return row_counts(row, j) && !row_is_held_out(row)
               ? lesser((row->time - row[-1].time) / MEMORY, 1)
               : 0;
}

static double cost_of(const struct problem *problem, const struct guess *guess)
{
    const struct recorded_row *rows = problem->recording->rows;
    double cost = 0;
    for (size_t i = 0; i < problem->recording->count; i++)
        for (int j = 0; j < problem->joints; j++) {
            double worth = worth_of(&rows[i], j);
            double miss = (guess->played[i].angle[j] - rows[i].angle[j]) / problem->noise[j];
            cost += worth > 0 ? worth * 8 * (sqrt(1 + square(miss) / 4) - 1) : 0;
        }
    for (int a = 0; a < problem->size; a++)
        for (int b = 0; b < problem->size; b++)
            cost += guess->x[a] * problem->prior[a][b] * guess->x[b];
    return cost;
}

/* Plays the first `count` tries, and keeps the best if it costs under `share` of the old best. */
static bool keep_best(struct problem *problem, int count, double share)
{
    parallel_for(count, parallel_cores(), play_try, problem);
    const double before = cost_of(problem, &problem->best);
    double least = share * before;
    for (int i = 0; i < count; i++) {
        double cost = cost_of(problem, &problem->tries[i]);
        if (!(cost < least))
            continue;
        struct guess worse = problem->best;
        problem->best = problem->tries[i];
        problem->tries[i] = worse;
        least = cost;
    }
    return least < 0.995 * share * before;
}

/* Each joint is weighed by how well its model can do. */
static void weigh_joints(struct problem *problem)
{
    const struct recorded_row *rows = problem->recording->rows;
    for (int j = 0; j < problem->joints; j++) {
        double sum = 0, count = 1e-9;
        for (size_t i = 0; i < problem->recording->count; i++)
            if (worth_of(&rows[i], j) > 0) {
                sum += fabs(problem->best.played[i].angle[j] - rows[i].angle[j]);
                count++;
            }
        problem->noise[j] =
            greater(sum / count, problem->rig->robot.servos[j].resolution / 3 + 1e-5);
    }
}

static void add_row(struct problem *problem, size_t i, int j, double nudge, double *gradient)
{
    const struct recorded_row *row = &problem->recording->rows[i];
    double angle = problem->best.played[i].angle[j], miss = angle - row->angle[j];
    double noise = problem->noise[j], slopes[FIGURES];
    double weight = worth_of(row, j) / (square(noise) * sqrt(1 + square(miss / noise) / 4));
    for (int f = 0; f < FIGURES; f++) {
        slopes[f] = (problem->tries[f].played[i].angle[j] - angle) / nudge;
        gradient[f * problem->joints + j] += weight * slopes[f] * miss;
        for (int g = 0; g <= f; g++)
            problem->hessian[f * problem->joints + j][g * problem->joints + j] +=
                weight * slopes[f] * slopes[g];
    }
}

/* The Gauss-Newton step, with its sign turned. It leaves the Hessian's Cholesky factor. */
static bool find_step(struct problem *problem, double nudge, double step[UNKNOWNS])
{
    for (int f = 0; f < FIGURES; f++) {
        struct guess *guess = begin_try(problem, f);
        for (int j = 0; j < problem->joints; j++)
            guess->x[f * problem->joints + j] += nudge;
    }
    parallel_for(FIGURES, parallel_cores(), play_try, problem);
    memcpy(problem->hessian, problem->prior, sizeof problem->hessian);
    for (int a = 0; a < problem->size; a++) {
        step[a] = 0;
        for (int b = 0; b < problem->size; b++)
            step[a] += problem->prior[a][b] * problem->best.x[b];
    }
    for (size_t i = 0; i < problem->recording->count; i++)
        for (int j = 0; j < problem->joints; j++)
            if (worth_of(&problem->recording->rows[i], j) > 0)
                add_row(problem, i, j, nudge, step);
    return LAPACKE_dposv(LAPACK_ROW_MAJOR, 'L', problem->size, 1, problem->hessian[0], UNKNOWNS,
                         step, 1) == 0;
}

/* Rounding makes the differences too steep and so the step too short: longer ones are tried too. */
static bool take_step(struct problem *problem, const double step[UNKNOWNS])
{
    static const double lengths[TRIES] = {0.4, 1, 2, 4};
    for (int i = 0; i < TRIES; i++) {
        struct guess *guess = begin_try(problem, i);
        for (int a = 0; a < problem->size; a++)
            guess->x[a] -= clamp(lengths[i] * step[a], -STRIDE, STRIDE);
    }
    return keep_best(problem, TRIES, 1);
}

/* A base that gives makes the whole arm ring. No slope leads from no ring to the right one. */
static void scan_base(struct problem *problem)
{
    static const double bends[] = {0.03, 0.06, 0.085, 0.11, 0.15, 0.2}; /* at stall torque, rad */
    for (int j = BASE_JOINTS; j-- > 0;) {
        for (size_t i = 0; i < COUNT_OF(bends); i++)
            begin_try(problem, (int)i)->flex[j] =
                bends[i] / problem->rig->robot.servos[j].stall_torque;
        keep_best(problem, COUNT_OF(bends), CLEAR_GAIN);
    }
}

/* The inverse of each figure's covariance, by the Sherman-Morrison formula. */
static void set_prior(struct problem *problem)
{
    const int n = problem->joints;
    for (int f = 0; f < FIGURES; f++) {
        double own = square(figures[f].own), shared = square(figures[f].shared);
        for (int a = 0; a < n; a++)
            for (int b = 0; b < n; b++)
                problem->prior[f * n + a][f * n + b] =
                    ((a == b) - shared / (own + n * shared)) / own;
    }
}

static bool describe(struct problem *problem, struct servo_fit *fit)
{
    double(*covariance)[UNKNOWNS] = problem->hessian;
    if (LAPACKE_dpotri(LAPACK_ROW_MAJOR, 'L', problem->size, covariance[0], UNKNOWNS) != 0)
        return false;
    rig_of(problem, &problem->best, &fit->rig);
    const int n = problem->joints;
    for (int j = 0; j < n; j++) {
        int k = STIFFNESS * n + j, d = DAMPING * n + j, b = BACKLASH * n + j;
        double per_k = unit_of(problem, STIFFNESS, j) / fit->rig.robot.servos[j].stiffness;
        double per_d = unit_of(problem, DAMPING, j) / (fit->rig.robot.servos[j].damping + 1e-12);
        fit->spread[j].stiffness = per_k * sqrt(covariance[k][k]);
        fit->spread[j].lag =
            sqrt(square(per_k) * covariance[k][k] + square(per_d) * covariance[d][d] -
                 2 * per_k * per_d * covariance[d][k]);
        fit->spread[j].backlash = unit_of(problem, BACKLASH, j) * sqrt(covariance[b][b]);
    }
    fit->payload_spread = problem->mass * sqrt(covariance[PAYLOAD * n][PAYLOAD * n]);
    return true;
}

static bool solve(struct problem *problem)
{
    play_try(problem, 0);
    memcpy(problem->best.played, problem->tries[0].played,
           problem->recording->count * sizeof *problem->best.played);
    for (int round = 0, idle = 0; round < ROUNDS && idle < 2; round++) {
        double step[UNKNOWNS];
        weigh_joints(problem);
        if (round == 2)
            scan_base(problem);
        if (!find_step(problem, round % 2 ? -NUDGE : NUDGE, step))
            return false;
        idle = take_step(problem, step) || round < 2 ? 0 : idle + 1;
    }
    return true;
}

bool servo_fit(const struct arm_recording *recording, const struct rig *rig,
               const struct payload *payload, struct servo_fit *fit)
{
    struct problem *problem = allocated(calloc(1, sizeof *problem));
    problem->recording = recording;
    problem->rig = rig;
    problem->payload = payload;
    problem->joints = rig->robot.joint_count;
    problem->size = FIGURES * problem->joints;
    problem->mass = payload ? payload_in_jaws(rig, payload) : 0;
    struct played_row *played = allocated(calloc((FIGURES + 1) * recording->count, sizeof *played));
    problem->best.played = played;
    for (int i = 0; i < FIGURES; i++)
        problem->tries[i].played = played + (i + 1) * recording->count;
    set_prior(problem);
    bool solved = solve(problem) && describe(problem, fit);
    free(played);
    free(problem);
    return solved;
}

double payload_in_jaws(const struct rig *rig, const struct payload *payload)
{
    return rig->grasp.cup_mass + payload_liquid_mass(payload) + rig->grasp.extra_mass;
}
