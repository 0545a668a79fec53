#include "math/integrate.h"

#include <string.h>

#include "base/scalar.h"

enum { STAGES_MAX = 7 };

/* A Runge-Kutta method whose last stage is the slope at the step's end, and so the next's first. */
struct tableau {
    int stages;
    double when[STAGES_MAX];
    double mix[STAGES_MAX][STAGES_MAX];
    double error[STAGES_MAX]; /* the solution less one of lower order */
    double bulge[STAGES_MAX]; /* what the curve adds to the cubic between the ends */
};

static const struct tableau tableaus[] = {
    [ODE_EULER] = {.stages = 2, .when = {0, 1}, .mix = {{0}, {1}}},
    [ODE_RK4] = {.stages = 5,
                 .when = {0, 0.5, 0.5, 1, 1},
                 .mix = {{0}, {0.5}, {0, 0.5}, {0, 0, 1}, {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}}},
    [ODE_DORMAND_PRINCE] = {.stages = 7,
                            .when = {0, 0.2, 0.3, 0.8, 8.0 / 9, 1, 1},
                            .mix = {{0},
                                    {0.2},
                                    {3.0 / 40, 9.0 / 40},
                                    {44.0 / 45, -56.0 / 15, 32.0 / 9},
                                    {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729},
                                    {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176,
                                     -5103.0 / 18656},
                                    {35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784,
                                     11.0 / 84}},
                            .error = {71.0 / 57600, 0, -71.0 / 16695, 71.0 / 1920,
                                      -17253.0 / 339200, 22.0 / 525, -1.0 / 40},
                            .bulge = {-12715105075.0 / 11282082432, 0, 87487479700.0 / 32700410799,
                                      -10690763975.0 / 1880347072, 701980252875.0 / 199316789632,
                                      -1453857185.0 / 822651844, 69997945.0 / 29380423}},
};

struct attempt {
    double step, end[ODE_SIZE_MAX];
    double slopes[STAGES_MAX][ODE_SIZE_MAX];
};

void integrator_start(struct integrator *integrator, double time, const double *state)
{
    const struct ode *ode = &integrator->ode;
    memmove(integrator->state, state, ode->size * sizeof *state);
    integrator->time = integrator->began = time;
    ode->slope(ode->context, time, integrator->state, integrator->slope);
}

static double mixed(const struct attempt *attempt, const double *weights, int stages, int i)
{
    double sum = 0;
    for (int stage = 0; stage < stages; stage++)
        sum += weights[stage] * attempt->slopes[stage][i];
    return attempt->step * sum;
}

/* Gives the error as a share of the tolerance: 0 for a fixed step, and NaN if it blew up. */
static double try_step(const struct integrator *integrator, struct attempt *attempt)
{
    const struct ode *ode = &integrator->ode;
    const struct tableau *method = &tableaus[ode->method];
    memcpy(attempt->slopes[0], integrator->slope, sizeof integrator->slope);
    for (int stage = 1; stage < method->stages; stage++) {
        for (int i = 0; i < ode->size; i++)
            attempt->end[i] = integrator->state[i] + mixed(attempt, method->mix[stage], stage, i);
        ode->slope(ode->context, integrator->time + method->when[stage] * attempt->step,
                   attempt->end, attempt->slopes[stage]);
    }
    double sum = 0;
    for (int i = 0; i < ode->size; i++)
        sum +=
            square(mixed(attempt, method->error, method->stages, i) / (1 + fabs(attempt->end[i])));
    return sum == 0 ? 0 : sqrt(sum / ode->size) / ode->tolerance;
}

static void accept(struct integrator *integrator, const struct attempt *attempt, double end_time)
{
    const struct tableau *method = &tableaus[integrator->ode.method];
    const double *end_slope = attempt->slopes[method->stages - 1];
    for (int i = 0; i < integrator->ode.size; i++) {
        double rise = attempt->end[i] - integrator->state[i];
        double bend = attempt->step * integrator->slope[i] - rise;
        integrator->curve[0][i] = integrator->state[i];
        integrator->curve[1][i] = rise;
        integrator->curve[2][i] = bend;
        integrator->curve[3][i] = rise - attempt->step * end_slope[i] - bend;
        integrator->curve[4][i] = mixed(attempt, method->bulge, method->stages, i);
        integrator->state[i] = attempt->end[i];
        integrator->slope[i] = end_slope[i];
    }
    integrator->began = integrator->time;
    integrator->time = end_time;
}

bool integrator_step(struct integrator *integrator, double until)
{
    struct ode *ode = &integrator->ode;
    bool adaptive = ode->method == ODE_DORMAND_PRINCE;
    for (;;) {
        double left = until - integrator->time;
        bool last = left < 1.001 * ode->step; /* rounding must not leave a sliver */
        struct attempt attempt = {.step = last ? left : ode->step};
        double error = try_step(integrator, &attempt);
        integrator->steps++;
        if (adaptive && (!last || !(error <= 1)))
            ode->step = attempt.step * (isnan(error) ? 0.2 : clamp(0.9 * pow(error, -0.2), 0.2, 5));
        if (error <= 1) {
            accept(integrator, &attempt, last ? until : integrator->time + attempt.step);
            return true;
        }
        if (!adaptive || ode->step <= 1e-14 * (1 + fabs(integrator->time)))
            return false;
    }
}

void integrator_at(const struct integrator *integrator, double time, double *state)
{
    if (time >= integrator->time) {
        memcpy(state, integrator->state, integrator->ode.size * sizeof *state);
        return;
    }
    double done = (time - integrator->began) / (integrator->time - integrator->began);
    double left = 1 - done;
    const double(*c)[ODE_SIZE_MAX] = integrator->curve;
    for (int i = 0; i < integrator->ode.size; i++)
        state[i] =
            c[0][i] + done * (c[1][i] + left * (c[2][i] + done * (c[3][i] + left * c[4][i])));
}
