/*
 * Every wave that a plan answers for. Each liquid runs with its frequencies low, right and high,
 * since nobody knows a cup exactly; and in both models, so that no plan lives on what one of them
 * leaves out.
 */
#pragma once

#include "model/payload.h"

enum { FREQUENCY_SCALES = 3, CASES_EACH = 2 * FREQUENCY_SCALES };

/* What every frequency is multiplied by. */
static inline double frequency_scale(double spread, int index)
{
    return 1 + (index - 1) * spread;
}

struct wave_models {
    const struct payload *payload;
    bool accurate; /* or the fast model runs alone */
    double spread;
};

struct wave_case {
    int liquid;
    const struct slosh_model *model;
    bool accurate;
    double scale;
};

/* The fast model's cases come first. */
int wave_case_count(const struct wave_models *models);
struct wave_case wave_case_at(const struct wave_models *models, int index);

/* All zero is still liquid, held upright. Mostly unused, so copy it with waves_copy(). */
struct waves {
    struct slosh_state cases[MAX_LIQUIDS * CASES_EACH];
};

/* Where a generator starts from. The jerk is no part of it, since that may jump. */
struct motion_state {
    struct joint_state joints;
    struct waves waves;
};

void waves_copy(const struct wave_models *models, struct waves *waves, const struct waves *from);

/* Gives the fast model the accurate one's waves. */
void waves_trust_accurate(const struct wave_models *models, struct waves *waves);

/* The highest wave in each model. What is reported is the accurate one. */
struct wave_heights {
    struct wave_peak accurate;
    double fast; /* m */
};

/*
 * Runs the waves through `count` steps, each with the drive at its middle. With a `stride` of 0
 * the first drive serves them all.
 */
struct wave_heights waves_run(const struct wave_models *models, struct waves *waves, double dt,
                              const struct slosh_drive *drives, int stride, long count);

/* The same in a payload that is held still under this drive. */
struct wave_heights waves_stand(const struct wave_models *models, struct waves *waves,
                                const struct slosh_drive *drive, double duration, double dt);

/* Lets them ring on in a still, upright payload, in one exact step. */
void waves_rest(const struct wave_models *models, struct waves *waves, double duration);

/* Makes each surface flat, as this drive leaves it if it is steady. */
void waves_settle(const struct wave_models *models, struct waves *waves,
                  const struct slosh_drive *drive);

/* A bound on every later wave, if the payload stays upright and still from now on, m. */
double waves_envelope(const struct wave_models *models, const struct waves *waves);
