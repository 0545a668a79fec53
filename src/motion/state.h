/* Where a generator starts from: at rest or not, with still liquid or not. */
#pragma once

#include "model/motion.h"
#include "motion/waves.h"

/* The jerk is no part of it, since that may jump. */
struct motion_state {
    struct joint_state joints;
    struct waves waves;
};
