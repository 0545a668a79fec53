/* One step of learning: the change of correction that should cancel the wave that a run left. */
#pragma once

#include "study/tuning/learn_model.h"

struct learn_step {
    const struct correction *from; /* that the run had */
    const double *waves;           /* that it raised, laid out as a column of the model's, m */
    double caution[MAX_JOINTS];    /* cost of a change of each joint; 1 is the usual */
};

/* Gives the best correction that the model allows; `from` itself if it finds none. */
void learn_step(const struct learn_model *model, const struct learn_step *step,
                struct correction *next);
