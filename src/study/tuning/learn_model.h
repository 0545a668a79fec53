/* One step of iterative learning control: the correction that should best cancel a wave. */
#pragma once

#include "settings/settings.h"

#define LEARN_STEP 0.005 /* s */

enum {
    WAVE_STRIDE = 3,                    /* steps between the samples of the wave that are weighed */
    WAVE_VALUES = 2 * FREQUENCY_SCALES, /* of one such sample: the slope's x and y at each scale */
};

struct plan_sample {
    struct joint_state joints;
    struct chord path;
    double corridor; /* left about that path, m */
};

/* A plan, sampled evenly. The unknowns are the correction's points, joint by joint. */
struct learn_model {
    const struct settings *settings;
    struct correction zero;
    int unknowns;
    struct plan_sample *samples;
    int steps;          /* of the plan */
    int rows;           /* the wave's values, whose samples go on after the plan's end */
    double *wave_slope; /* a column of those for each unknown, m/rad */
};

/* The settings must outlast it. The plan must be short enough for CORRECTION_POINTS. */
void learn_model_init(struct learn_model *model, const struct settings *settings,
                      const struct plan *plan, int points);
void learn_model_free(struct learn_model *model);

/* Adds to `waves` what changing one correction for another should do to them. */
void learn_model_shift(const struct learn_model *model, const struct correction *from,
                       const struct correction *to, double *waves);

/*
 * From a correction that raised these `waves`, the next to try. It holds every limit of the arm, or
 * passes none further than the plan does. A greater `caution` makes for a smaller change.
 */
void learn_step(const struct learn_model *model, const struct correction *from, const double *waves,
                double caution, struct correction *next);
