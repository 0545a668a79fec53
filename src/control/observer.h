/* The wave, estimated by driving the liquid's model with the cup's measured motion. */
#pragma once

#include "model/liquid.h"

struct observer {
    struct liquid liquid;
    struct liquid_stepper stepper;
    bool started;
    double time;               /* that the liquid has reached, s */
    struct liquid_drive drive; /* the mean of what was felt for the next step, or the last one's */
    int felt;                  /* how many motions are in that mean */
    double peak;               /* since observer_take_wave(), m; negative if no step was made */
    double wave;               /* what that gave last, m */
};

/* Takes another cup or rate; a wave that is there stays. `pitch` scales every frequency. */
void observer_configure(struct observer *observer, const struct liquid_model *model, double rate,
                        double pitch);

/* Forgets the wave, as for a fresh cup. */
void observer_reset(struct observer *observer);

/* Takes the cup's motion as it was from the last call until `time`. */
void observer_feel(struct observer *observer, const struct liquid_model *model,
                   const struct cup_motion *cup, double time);

/* The highest wave since the last call, m. */
double observer_take_wave(struct observer *observer);

/* The surface's slope at the wall, along the base frame's x and y, m. */
struct pair observer_slope(const struct observer *observer, const struct liquid_model *model);
