/* Each pendulum of the bench as a system to integrate, behind one interface. */
#pragma once

#include "settings/experiment.h"

/* The first value of every state is the work done on the pendulum so far, J. */
enum { STATE_WORK };

/* All that can be told of a pendulum at one instant. */
struct observation {
    double angle[ANGLES], rate[ANGLES];  /* rad, rad/s */
    struct vec3 pivot, end[PLANE_LINKS]; /* m */
    double tension[PLANE_LINKS];         /* N */
    double torque[ANGLES];               /* applied, N m */
    double kinetic, potential, energy;   /* J, as seen from the pivot */
    double drift;                        /* of the energy, less the work done, J */
    double tilt;                         /* spherical: from straight down, rad */
    double momentum;                     /* spherical: about the vertical, N m s */
};

struct instant {
    const struct experiment *experiment;
    double time; /* s */
    const double *state;
    double torque[ANGLES]; /* N m */
};

struct mechanics {
    int size; /* of the state */
    /* Fills in the state at the start, with the first angle changed by `nudge`. */
    void (*begin)(const struct experiment *experiment, double nudge, double *state);
    void (*slope)(const struct instant *instant, double *slope);
    /* Optional: removes what a step's error adds across the state's constraints. */
    void (*tidy)(double *state);
    /* Fills in all but the torque, the energy and the drift. */
    void (*observe)(const struct instant *instant, struct observation *seen);
};

extern const struct mechanics plane_mechanics, linear_mechanics, spherical_mechanics;
