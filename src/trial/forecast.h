/*
 * The one judgement of a plan's risk: an ensemble of the arms that the real one might be, under the
 * real guards. Slowing, `plan` and rehearsal all ask it, with the same arms, and so agree.
 */
#pragma once

#include "settings/settings.h"
#include "trial/hazard.h"

/* What only changes how the work is done, and never its result. All of it may be zero. */
struct workload {
    int threads; /* 0 for every core */
    const atomic_bool *cancel;
    void (*progress)(const char *stage, double share);
};

struct forecast {
    int arms;                 /* that ran the whole plan; 0 if there is no forecast */
    bool is_final;            /* no more care would add an arm */
    bool has_range;           /* a long plan runs only on some bad arms, which tell only `high` */
    double low, median, high; /* of the peak wave, m; 19 arms in 20 lie from low to high */
    double spill_risk;        /* the highest */
    double usual_risk;        /* that 19 arms in 20 stay under */
    struct hazards hazards;   /* a spill or harm on any arm; a guard's stop on one in five */
};

/* How many of the arms to try. */
enum forecast_care {
    FORECAST_WORST_FEW, /* as the earlier runs ranked them */
    FORECAST_ENOUGH,    /* a third of them, and the rest if it is a close call */
    FORECAST_ALL,
};

struct forecaster;

/* The settings must outlast it. With `loaded` false the jaws are empty. */
struct forecaster *forecaster_open(const struct settings *settings, bool loaded,
                                   struct workload work);
void forecaster_close(struct forecaster *forecaster);

#define LONG_PLAN 25.0 /* s; a longer one runs whole on four arms only, whatever the care */

/* False only if it is cancelled, or an arm cannot hold the start. */
bool forecaster_run(struct forecaster *forecaster, const struct plan *plan, enum forecast_care care,
                    struct forecast *forecast, struct error *error);

/*
 * By the last run, for a step with the dwells after it: the spill risk that 19 arms in 20 stay
 * under, as a share of limits.spill_risk. It is above 1 too if the step shows a hazard.
 */
double forecaster_strain(const struct forecaster *forecaster, size_t step);
