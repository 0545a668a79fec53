/* The surroundings of the arm. */
#pragma once

#include "math/vector.h"

/* Where the arm and cup may be, in the base frame. A bound that does not apply is infinite. */
struct scene {
    double table;          /* height of its top, m */
    double clearance;      /* kept above it, m */
    struct vec3 low, high; /* box around the centre of the surface, m */
};
