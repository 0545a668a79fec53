/* Old names, for the learner until it moves to motion/waves.h. */
#pragma once

#include "plan/generator.h"

enum { PITCHES = FREQUENCY_SCALES };

static inline double pitch_factor(const struct plan_limits *limits, int pitch)
{
    return frequency_scale(limits->spread, pitch);
}
