/* Improving one profile's motion on one arm, run by run, from what its sensors saw. */
#pragma once

#include "log/record.h"
#include "settings/settings.h"

struct learner;

/*
 * Before each run it puts the correction to try into `settings`, which must outlast it. The first
 * run has none, and the last of `runs` has the best. NULL if the plan does not suit learning.
 */
struct learner *learner_open(struct settings *settings, const struct plan *plan, int runs,
                             struct error *error);

/* Takes each record of a run. `context` is a struct learner. */
void learner_watch(void *context, const struct record *record);

struct learned_run {
    double wave;  /* the estimated peak, as the mean over the profile's spread, m */
    bool is_best; /* so far */
};

/* Ends a run, and sets up the next one. */
struct learned_run learner_end_run(struct learner *learner);

/* Puts the best correction into the settings; or none, and false, if none was clearly a gain. */
bool learner_take_best(struct learner *learner);

void learner_close(struct learner *learner);
