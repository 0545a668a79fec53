#include "run/predict.h"

#include <stdlib.h>

#include "run/simulate.h"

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
        sim->centre[j] = settings->rig.servos[j];
}

static int ascending(const void *a, const void *b)
{
    double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

bool predict_wave(const struct settings *settings, const struct plan *plan,
                  const atomic_bool *cancel, struct prediction *prediction, struct error *error)
{
    struct settings possible = *settings;
    predict_settings(&possible);
    struct control_setup setup;
    control_setup_init(&setup, &possible.rig, &possible.profile.cup, &possible.control);

    int arms = (int)clamp(TIME_BUDGET / (plan_duration(plan) + 1), ARMS_LEAST, ARMS_MOST);
    double waves[ARMS_MOST];
    for (int i = 0; i < arms; i++) {
        struct simulation simulation = {
            .settings = &possible, .plan = plan, .seed = FIRST_SEED + i, .setup = &setup};
        struct outcome outcome;
        if (cancel && *cancel)
            return FAIL(error, STATUS_RIG_FAULT, "Planning was cancelled.");
        if (!simulate(&simulation, &outcome, error))
            return false;
        waves[i] = outcome.figures.peak_wave;
    }
    qsort(waves, arms, sizeof *waves, ascending);
    /* A learned correction can only have lowered the wave, by an amount that is not simulated. */
    bool learned = settings->control.tracking.learned.count > 0;
    *prediction = (struct prediction){learned ? 0 : 0.9 * waves[0], waves[arms / 2],
                                      1.05 * waves[arms - 1 - arms / 40]};
    return true;
}
