/* The servos and payload with which the simulated arm best tells a recording's angles. */
#pragma once

#include "study/tuning/arm_recording.h"

struct servo_fit {
    struct rig rig; /* with the figures found */
    /* Standard deviations; where the recording says nothing, they are those of the first guess. */
    struct {
        double stiffness, lag; /* as shares; the lag is damping over stiffness */
        double backlash;       /* rad */
    } spread[MAX_JOINTS];
    double payload_spread; /* kg */
};

/*
 * Starts from the rig's figures, and fits the rows that are not held out. `payload` is NULL for
 * empty jaws. False if the fit breaks down.
 */
bool servo_fit(const struct arm_recording *recording, const struct rig *rig,
               const struct payload *payload, struct servo_fit *fit);

/* The mass of vessels, liquid and all else, kg. */
double payload_in_jaws(const struct rig *rig, const struct payload *payload);
