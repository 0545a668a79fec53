/* What the user asks for: a cup, a strategy, limits and steps. */
#pragma once

#include <stddef.h>

#include "model/arm.h"
#include "model/cup.h"

struct plan_limits {
    double wave;       /* during a step, m */
    double residual;   /* in the second after it, m */
    double corridor;   /* of the surface's centre from the step's path, m */
    double heave;      /* force along the axis stays within (1 +- this) g */
    double spread;     /* the wave limits hold with every frequency off by this share */
    double spill_risk; /* a soft arm is slowed until simulation shows less; infinite for none */
};

enum step_kind { STEP_MOVE, STEP_DWELL };

struct step {
    enum step_kind kind;
    int line;        /* in the profile's file, for messages */
    struct vec3 to;  /* centre of the still surface, m */
    double duration; /* s; 0 for as short as the limits allow */
};

struct profile {
    char name[NAME_SIZE];
    char file[256]; /* for messages */
    struct cup cup;
    char strategy[NAME_SIZE];
    double pendulum_ratio; /* rod length over cup height */
    struct plan_limits limits;
    struct vec3 start; /* m */
    struct step *steps;
    size_t step_count;
};
