/* A plan sampled evenly, and how each point of a correction changes its wave and its limits. */
#pragma once

#include "plan/task.h"
#include "settings/settings.h"

#define LEARN_STEP 0.005 /* s */

enum {
    WAVE_STRIDE = 3,           /* steps between the samples of the wave that learning weighs */
    WAVE_VALUES = 2 * PITCHES, /* of one such sample: the slope's x and y at each pitch */
    USE_REACH = 5,             /* points that one step's use of a limit can depend on */
};

/* The limits of one instant, each scaled to lie from -1 to 1. The joints' are linear. */
enum {
    USE_RANGE = 0,
    USE_SPEED = USE_RANGE + JOINTS,
    USE_ACCEL = USE_SPEED + JOINTS,
    USE_JERK = USE_ACCEL + JOINTS,
    USE_TORQUE = USE_JERK + JOINTS,
    USE_CORRIDOR = USE_TORQUE + JOINTS,
    USE_HEAVE,
    USE_TABLE,
    USE_WORKSPACE,
    USES
};

struct plan_sample {
    struct joint_state joints;
    struct cup_motion cup;
    struct vec3 on_path; /* the nearest point of the step's path */
    double corridor;     /* left about that point, m */
    double use[USES];
    size_t first_point; /* of those that `use_slope` is for */
    float use_slope[USES][USE_REACH * JOINTS];
};

/* The unknowns are the correction's angles, point by point. */
struct learn_model {
    const struct settings *settings;
    struct correction zero;
    size_t unknowns;
    struct plan_sample *samples;
    size_t steps;       /* of the plan */
    size_t wave_count;  /* samples of the wave, which go on after the plan's end */
    double *wave_slope; /* a column of wave_count x WAVE_VALUES for each unknown, m/rad */
};

/* The settings must outlast it. The plan must be short enough for CORRECTION_POINTS. */
void learn_model_init(struct learn_model *model, const struct settings *settings,
                      const struct plan *plan, size_t points);

/* Whether the corrected plan holds every limit, or passes none further than the plan itself. */
bool learn_model_allows(const struct learn_model *model, const struct correction *correction);

void learn_model_free(struct learn_model *model);
