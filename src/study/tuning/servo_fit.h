/* The servos and payload that best tell the logged angles from the logged goals. */
#pragma once

#include "study/tuning/servo_replay.h"

struct servo_fit {
    struct servo_model models[MAX_JOINTS];
    /* Standard deviations; where the log says nothing, they are those of the first guess. */
    struct {
        double stiffness, lag; /* as shares; the lag is damping over stiffness */
        double backlash;       /* rad */
    } spread[MAX_JOINTS];
    double payload_spread; /* kg */
};

/* Starts from the rig's figures and fits the first `ticks` of the log. False if it does not settle.
 */
bool servo_fit(const struct servo_log *log, size_t ticks, const struct rig *rig, double payload,
               struct servo_fit *fit);
