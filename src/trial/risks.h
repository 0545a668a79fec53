/* The spill risk of each step of a plan, by simulating the arms that a soft arm might be. */
#pragma once

#include "control/control.h"
#include "settings/settings.h"

struct risk_survey {
    struct settings settings, weakest; /* share their lists with the caller's */
    struct control_setup setup;
    int threads;
    const atomic_bool *cancel; /* may be NULL */
    size_t steps;
    int first_arm; /* the last to fail, which is likeliest to fail again */
    double worst;  /* spill risk, over the seeds of the last survey */
    /* For each step with the dwells after it: what hardly any arm would pass, by those seeds. */
    double *bounds;
};

struct risk_survey *risk_survey_open(const struct settings *settings, int threads,
                                     const atomic_bool *cancel);
void risk_survey_close(struct risk_survey *survey);

/*
 * Sets `worst` and `bounds`. It ends at the first seed that puts a step marked in `decisive` over
 * limits.spill_risk. The results do not depend on the number of threads.
 */
bool risk_survey_run(struct risk_survey *survey, const struct plan *plan, const bool *decisive,
                     struct error *error);
