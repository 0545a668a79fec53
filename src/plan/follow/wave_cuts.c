/* Planes for the wave: at its highest peaks, and for all that may come after the horizon's end. */
#include <string.h>

#include "model/slosh/adjoint.h"
#include "plan/follow/problem.h"

/* The wave's planes are the least exact, and its peaks move the most. */
static const struct leeway leeway = {0.03, 0.085, 0.2};

/* One liquid at one frequency scale, along the trial. Index `steps` + 1 stands for ever after. */
struct ride {
    struct wave_case of;
    struct slosh_stepper stepper;
    double allowed;                           /* level, m */
    struct slosh_state before[MAX_STEPS + 2]; /* each step */
    double use[MAX_STEPS + 2];
};

/* The top of the parabola through a step and its neighbours, if that step is a peak; else 0. */
static double peak_at(const struct ride *ride, int step, int steps)
{
    const double *use = ride->use + step;
    if (step > steps)
        return use[0];
    if (step == 1 || step == steps)
        return use[0] >= use[step == 1 ? 1 : -1] ? use[0] : 0;
    if (use[0] <= use[-1] || use[0] < use[1])
        return 0;
    return use[0] + square(use[1] - use[-1]) / (8 * (2 * use[0] - use[1] - use[-1]));
}

static void run(const struct problem *problem, struct ride *ride, struct slosh_state state)
{
    const struct slosh_model *liquid = ride->of.model;
    for (int i = 1; i <= problem->steps; i++) {
        ride->before[i] = state;
        /* The planes are the fast model's, even where the wave is the accurate one's. */
        const double wave =
            slosh_wave(liquid, ride->of.accurate, &ride->stepper, &state, &problem->drives[i]);
        ride->use[i] = slosh_level_of_wave(liquid, wave) / ride->allowed;
    }
    ride->before[problem->steps + 1] = state;
    /* The sum of all the accurate model's shapes would be far more than they ever come to. */
    const double after = ride->of.accurate ? 0 : slosh_envelope(liquid, &state);
    ride->use[problem->steps + 1] = slosh_level_of_wave(liquid, after) / ride->allowed;
}

struct peak {
    int step;
    double use;
};

/* Keeps the highest, in falling order. */
static int keep_peak(struct peak peaks[ADJOINT_LANES + 1], int count, struct peak peak)
{
    int i = count;
    for (; i > 0 && peaks[i - 1].use < peak.use; i--)
        peaks[i] = peaks[i - 1];
    peaks[i] = peak;
    return count + (count < ADJOINT_LANES);
}

static void cut_peaks(struct problem *problem, const struct ride *ride, const struct peak *peaks,
                      int count)
{
    const int steps = problem->steps;
    struct slosh_adjoint adjoint = {0};
    struct wrench wrenches[ADJOINT_LANES][MAX_STEPS + 2];
    int last = 0;
    for (int lane = 0; lane < count; lane++) {
        memset(wrenches[lane], 0, (steps + 2) * sizeof **wrenches);
        if (peaks[lane].step > steps)
            slosh_adjoint_of_envelope(&adjoint, lane, ride->of.model, &ride->before[steps + 1]);
        last = peaks[lane].step > last ? peaks[lane].step : last;
    }
    for (int i = last > steps ? steps : last; i > 0; i--) {
        unsigned crests = 0;
        for (int lane = 0; lane < count; lane++)
            crests |= (unsigned)(peaks[lane].step == i) << lane;
        slosh_step_back(ride->of.model, &ride->stepper, &ride->before[i], &problem->drives[i],
                        crests, &adjoint);
        for (int lane = 0; lane < count; lane++)
            if (peaks[lane].step >= i) {
                const struct slosh_drive gradient = slosh_adjoint_drive(&adjoint, lane);
                wrenches_of_drive(problem, i, ride->of.model->at, &gradient, &wrenches[lane][i]);
            }
    }
    double *row;
    for (int lane = 0; lane < count && (row = qp_next_row(problem->qp)); lane++) {
        for (int i = 1; i <= steps && i <= peaks[lane].step + 1; i++)
            row_add_wrench(problem, i, ride->of.model->at, &wrenches[lane][i], row);
        for (int i = 0; i < problem->points; i++)
            row[i] /= ride->allowed;
        cut_add(problem, row, 1 - leeway.aim - peaks[lane].use, SLACK_WAVE);
    }
}

static void cut_ride(struct problem *problem, const struct ride *ride, enum cut cut,
                     struct findings *found)
{
    const double least = cut_level(problem, cut, leeway, SLACK_WAVE);
    struct peak peaks[ADJOINT_LANES + 1];
    int count = 0;
    for (int i = 1; i <= problem->steps + 1; i++) {
        const double use = isnan(ride->use[i]) ? INFINITY : peak_at(ride, i, problem->steps);
        found->usage.of[LIMIT_WAVE] = greater(found->usage.of[LIMIT_WAVE], use);
        found->excess[SLACK_WAVE] = greater(found->excess[SLACK_WAVE], use - 1 + leeway.guard);
        if (use > least && use > 0 && use * ride->allowed < ride->of.model->range)
            count = keep_peak(peaks, count, (struct peak){i, use});
    }
    if (count > 0)
        cut_peaks(problem, ride, peaks, count);
}

void cut_waves(struct problem *problem, enum cut cut, struct findings *found)
{
    const struct wave_models models = horizon_models(problem->limits);
    struct ride ride;
    for (int c = 0; problem->objective->heed <= HEED_WAVE && c < wave_case_count(&models); c++) {
        const struct wave_case of = wave_case_at(&models, c);
        if (of.scale != 1 && problem->objective->heed == HEED_WAVE)
            continue;
        ride.of = of;
        ride.allowed = slosh_level_of_wave(of.model, problem->limits->of.wave);
        slosh_stepper_init(&ride.stepper, of.model, problem->trial.dt, of.scale);
        run(problem, &ride, problem->waves.cases[c]);
        cut_ride(problem, &ride, cut, found);
    }
}
