#include "trial/predict.h"

#include <stdlib.h>

#include "base/parallel.h"
#include "trial/simulate.h"

enum { ARMS_LEAST = 20, ARMS_MOST = 60 };

#define FIRST_SEED 0x70726564ULL /* far from any that a user tries */
#define TIME_BUDGET 600.0        /* simulated, above which fewer arms are tried, s */

void predict_settings(struct settings *settings)
{
    struct tracking_settings *tracking = &settings->control.tracking;
    tracking->learned.count = 0;
    settings->faults.count = 0;
    if (isnan(tracking->uncertainty))
        return;
    struct sim_settings *sim = &settings->sim;
    sim->mismatch = tracking->uncertainty;
    sim->centre_extra_mass = NAN;
    for (int j = 0; j < JOINTS; j++)
        sim->centre[j] = settings->rig.robot.servos[j];
}

static int ascending(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

struct fleet {
    struct simulation simulation; /* of the first arm */
    const atomic_bool *cancel;
    double waves[ARMS_MOST]; /* m; NaN for a trial that could not begin */
    struct error errors[ARMS_MOST];
};

static bool try_arm(void *context, int arm)
{
    struct fleet *fleet = context;
    struct simulation simulation = fleet->simulation;
    simulation.seed += (uint64_t)arm;
    struct outcome outcome;
    bool ran = fleet->cancel && *fleet->cancel
                   ? FAIL(&fleet->errors[arm], STATUS_RIG_FAULT, "Planning was cancelled.")
                   : simulate(&simulation, &outcome, &fleet->errors[arm]);
    fleet->waves[arm] = ran ? outcome.figures.peak_wave : NAN;
    return ran;
}

bool predict_wave(const struct settings *settings, const struct plan *plan,
                  const atomic_bool *cancel, struct prediction *prediction, struct error *error)
{
    struct settings possible = *settings;
    predict_settings(&possible);
    struct control_setup setup;
    control_setup_init(&setup, &possible.rig, &possible.profile.cup, &possible.control);

    int arms = (int)clamp(TIME_BUDGET / (plan_duration(plan) + 1), ARMS_LEAST, ARMS_MOST);
    struct fleet fleet = {
        .simulation = {.settings = &possible, .plan = plan, .seed = FIRST_SEED, .setup = &setup},
        .cancel = cancel};
    double *waves = fleet.waves;
    const int last = parallel_for(arms, parallel_cores(), try_arm, &fleet) - 1;
    if (isnan(waves[last])) {
        *error = fleet.errors[last];
        return false;
    }
    qsort(waves, arms, sizeof *waves, ascending);
    /* A learned correction can only have lowered the wave, by an amount that is not simulated. */
    bool learned = settings->control.tracking.learned.count > 0;
    *prediction = (struct prediction){learned ? 0 : 0.9 * waves[0], waves[arms / 2],
                                      1.05 * waves[arms - 1 - arms / 40]};
    return true;
}
