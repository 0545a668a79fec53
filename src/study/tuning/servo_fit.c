#include "study/tuning/servo_fit.h"

#include <stdlib.h>
#include <string.h>

#include "math/fit.h"

/*
 * Each parameter is a change from the rig's figure, in units of how far that may be off. The angles
 * show damping, inertia and friction only against the stiffness, so those are the parameters.
 */
enum { STIFFNESS, LAG, ROTOR, FRICTION, TEETH, BACKLASH, OWN_DELAY, PER_JOINT };
enum { PAYLOAD = JOINTS * PER_JOINT, DELAY, BEARING, GAIN, PARAMETERS };
enum { PASSES = 3 };

#define DOUBT 0.15             /* of a figure, as its logarithm */
#define GAIN_DOUBT 0.3         /* of all the stiffnesses at once, as by another supply or P gain */
#define DELAY_DOUBT 0.005      /* s */
#define OWN_DELAY_DOUBT 0.0003 /* of one joint against the bus, s */
#define BEARING_GUESS 0.1
#define AVERAGED 0.02 /* misses are averaged over this long, s */
#define MEMORY 0.2    /* of a miss: those nearer in time are not independent, s */

struct problem {
    const struct servo_log *log;
    const struct rig *rig;
    double payload;            /* kg */
    size_t group, groups;      /* ticks averaged into a residual; residuals of a joint */
    double noise[MAX_JOINTS];  /* rad */
    unsigned joints;           /* mask of those being fitted */
    double burden[MAX_JOINTS]; /* share by which a kg of payload adds to each joint's load */
    double *miss;
    /* Most evaluations change one joint alone, so each joint's last one is kept. */
    struct servo_model last[MAX_JOINTS];
    double *means[MAX_JOINTS];
};

static double backlash_doubt(const struct servo *servo)
{
    return greater(0.5 * DEGREE, servo->backlash / 2);
}

static double more_payload(const struct problem *problem, const double *all)
{
    return problem->payload * expm1(2 * DOUBT * all[PAYLOAD]);
}

/*
 * More payload on a stiffer servo sags much the same. The payload's parameter moves along that
 * valley, so that the solver need not find it through the roughness of the model.
 */
static double stiffening(const struct problem *problem, const double *all, int j)
{
    double heavier = greater(1 + problem->burden[j] * more_payload(problem, all), 0.1);
    return all[j * PER_JOINT + STIFFNESS] + log(heavier) / DOUBT;
}

static double burden_of(const struct servo_log *log, int j, const struct servo *servo)
{
    double both = 0, stated = 0;
    for (const struct shaft_step *at = log->shafts[j]; at < log->shafts[j] + log->steps; at++) {
        both += at->load.stated * at->load.per_kg;
        stated += square(at->load.stated) + square(servo->friction) + 1e-9;
    }
    return both / stated;
}

static struct servo_model model_of(const struct problem *problem, const double *all, int j)
{
    const double *own = all + j * PER_JOINT;
    double stiffer = stiffening(problem, all, j);
    struct servo servo = problem->rig->robot.servos[j];
    servo.stiffness *= exp(DOUBT * stiffer + GAIN_DOUBT * all[GAIN]);
    servo.damping *= exp(DOUBT * (stiffer + own[LAG]));
    servo.rotor_inertia *= exp(DOUBT * (stiffer + own[ROTOR]));
    servo.friction *= exp(DOUBT * (stiffer + own[FRICTION]));
    servo.gear_stiffness *= exp(DOUBT * own[TEETH]);
    servo.backlash = greater(servo.backlash + backlash_doubt(&servo) * own[BACKLASH], 0);
    servo.delay += DELAY_DOUBT * all[DELAY] + OWN_DELAY_DOUBT * own[OWN_DELAY];
    return (struct servo_model){servo, more_payload(problem, all),
                                lesser(BEARING_GUESS * exp(all[BEARING] / 2), 1)};
}

static const double *means_of(struct problem *problem, const double *parameters, int j)
{
    struct servo_model model = model_of(problem, parameters, j);
    double *means = problem->means[j];
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c)
    if (memcmp(&model, &problem->last[j], sizeof model) == 0)
        return means;
    problem->last[j] = model;
    servo_replay(problem->log, j, &model, problem->miss);
    for (size_t i = 0; i < problem->groups; i++) {
        double sum = 0;
        for (size_t k = 0; k < problem->group; k++)
            sum += problem->miss[i * problem->group + k];
        means[i] = isfinite(sum) ? sum / (double)problem->group : 1;
    }
    return means;
}

static void residuals(void *context, const double *parameters, double *out)
{
    struct problem *problem = context;
    /* The doubt is about each figure itself, not about its ratio to the stiffness. */
    memcpy(out, parameters, PARAMETERS * sizeof *out);
    for (int j = 0; j < JOINTS; j++) {
        double *own = out + j * PER_JOINT;
        own[STIFFNESS] = stiffening(problem, parameters, j);
        for (int k = LAG; k <= FRICTION; k++)
            own[k] += own[STIFFNESS];
    }
    out += PARAMETERS;
    for (int j = 0; j < JOINTS; j++) {
        if (!(problem->joints >> j & 1))
            continue;
        const double *means = means_of(problem, parameters, j);
        for (size_t i = 0; i < problem->groups; i++) {
            /* A rattle that the model misses must not outweigh the rest. */
            double size = means[i] / problem->noise[j];
            *out++ = size / sqrt((1 + fabs(size) / 2) * MEMORY / AVERAGED);
        }
    }
}

/* Each joint is weighed by how well its model can do. */
static void weigh(struct problem *problem, const double *parameters)
{
    for (int j = 0; j < JOINTS; j++) {
        const double *means = means_of(problem, parameters, j);
        double sum = 0, counted = 1;
        for (size_t i = 0; i < problem->groups; i++) {
            sum += fabs(means[i]);
            counted += means[i] != 0;
        }
        problem->noise[j] = greater(sum / counted, 1e-5);
    }
}

enum scope { SCOPE_GAIN, SCOPE_ALL, SCOPE_OWN };

static bool is_free(int i, unsigned joints, enum scope scope)
{
    if (scope == SCOPE_GAIN || i == GAIN)
        return scope == SCOPE_GAIN && i == GAIN;
    return i < PAYLOAD ? joints >> (i / PER_JOINT) & 1 : scope == SCOPE_ALL;
}

/* Fits these joints, and fills in the `spread` of what was free. */
static bool solve(struct problem *problem, unsigned joints, enum scope scope, double step,
                  double *parameters, double *spread)
{
    int count = __builtin_popcount(joints);
    double scale[PARAMETERS], found[PARAMETERS];
    for (int i = 0; i < PARAMETERS; i++)
        scale[i] = is_free(i, joints, scope);
    problem->joints = joints;
    struct fit_problem fit = {
        PARAMETERS, PARAMETERS + (size_t)count * problem->groups, residuals, problem, scale, step};
    for (int pass = 0; pass < PASSES; pass++) {
        weigh(problem, parameters);
        if (!fit_solve(&fit, parameters, found))
            return false;
    }
    for (int i = 0; i < PARAMETERS; i++)
        spread[i] = scale[i] > 0 ? found[i] : spread[i];
    return true;
}

/* Rattling leaves many small hollows to be caught in, so the best of several starts is kept. */
static bool solve_rough(struct problem *problem, int j, double *parameters, double *spread)
{
    static const double starts[][2] = {{0, 0}, {-0.4, 0.7}, {0.4, 0.7}, {-0.4, -0.7}, {0.4, -0.7}};
    double best = INFINITY;
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        double tried[PARAMETERS], tried_spread[PARAMETERS];
        memcpy(tried, parameters, sizeof tried);
        memcpy(tried_spread, spread, sizeof tried_spread);
        tried[j * PER_JOINT + BACKLASH] = starts[i][0];
        tried[j * PER_JOINT + STIFFNESS] = starts[i][1];
        if (!solve(problem, 1U << j, SCOPE_OWN, i % 2 ? 0.1 : 0.2, tried, tried_spread))
            continue;
        weigh(problem, tried);
        if (problem->noise[j] >= best)
            continue;
        best = problem->noise[j];
        memcpy(parameters, tried, sizeof tried);
        memcpy(spread, tried_spread, sizeof tried_spread);
    }
    return isfinite(best);
}

static void describe(const struct problem *problem, const double *parameters, const double *spread,
                     struct servo_fit *fit)
{
    fit->payload_spread = problem->payload * 2 * DOUBT * spread[PAYLOAD];
    for (int j = 0; j < JOINTS; j++) {
        const double *own = spread + j * PER_JOINT;
        fit->models[j] = model_of(problem, parameters, j);
        fit->spread[j].stiffness =
            hypot(DOUBT * own[STIFFNESS], problem->burden[j] * fit->payload_spread);
        fit->spread[j].lag = DOUBT * own[LAG];
        fit->spread[j].backlash = backlash_doubt(&problem->rig->robot.servos[j]) * own[BACKLASH];
    }
}

bool servo_fit(const struct servo_log *log, size_t ticks, const struct rig *rig, double payload,
               struct servo_fit *fit)
{
    struct problem problem = {.log = log, .rig = rig, .payload = payload};
    problem.group = (size_t)greater(round(AVERAGED * rig->rate), 1);
    problem.groups = ticks / problem.group;
    problem.miss = allocated(calloc(log->count + JOINTS * problem.groups, sizeof(double)));
    for (int j = 0; j < JOINTS; j++) {
        problem.means[j] = problem.miss + log->count + j * problem.groups;
        problem.burden[j] = burden_of(log, j, &rig->robot.servos[j]);
    }

    /* The model of a joint that rattles is too rough to have a say in what all share. */
    double parameters[PARAMETERS] = {0}, spread[PARAMETERS] = {0};
    unsigned loaded = ALL_JOINTS & ~log->upright;
    solve(&problem, loaded, SCOPE_GAIN, 0.1, parameters, spread);
    /* A gain that the joints' own doubt can explain is left to it. */
    parameters[GAIN] = fabs(parameters[GAIN]) > 1 ? parameters[GAIN] : 0;
    bool settled = solve(&problem, loaded, SCOPE_ALL, 0.1, parameters, spread);
    for (int j = 0; j < JOINTS && settled; j++)
        if (log->upright >> j & 1)
            settled = solve_rough(&problem, j, parameters, spread);
    describe(&problem, parameters, spread, fit);
    free(problem.miss);
    return settled;
}
