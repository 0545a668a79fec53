/* The waves, estimated by driving the liquids' accurate model with the cup's measured motion. */
#pragma once

#include "model/payload.h"

struct observer {
    struct payload_waves waves;
    struct payload_stepper stepper;
    double dt; /* of a step, s */
    bool started;
    double time;              /* that the waves have reached, s */
    struct mat3 axes;         /* of the cup in the base frame, when it was last felt */
    struct slosh_drive drive; /* the mean of what was felt for the next step, or the last one's */
    int felt;                 /* how many motions are in that mean */
    struct wave_peak peak;
    bool peak_taken; /* so the next step begins a new one */
};

/* Takes another payload or rate; a wave that is there stays. */
void observer_configure(struct observer *observer, const struct payload *payload, double rate,
                        double frequency_scale);

/* Forgets the waves, as for a fresh cup. */
void observer_reset(struct observer *observer);

/* Takes the cup's motion as it was from the last call until `time`. */
void observer_feel(struct observer *observer, const struct payload *payload,
                   const struct body_motion *cup, double time);

/* The worst since the last call; the same again if no step was made. */
struct wave_peak observer_take_peak(struct observer *observer);

/* How far the first surface rises at its wall, along the base frame's x and y, m. */
struct vec3 observer_slope(const struct observer *observer, const struct payload *payload);
