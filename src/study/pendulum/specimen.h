/* One pendulum under an experiment's torques, PID and disturbances, integrated through time. */
#pragma once

#include "math/random.h"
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

/* Each pendulum as a system to integrate. */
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

/* Which of an experiment's runs it is. */
enum specimen_role { SPECIMEN_MAIN, SPECIMEN_LINEAR, SPECIMEN_TWIN, SPECIMEN_ROLES };

/* It points into itself, so it must stay where it is. */
struct specimen {
    const struct experiment *experiment;
    const struct mechanics *mechanics;
    struct integrator integrator;
    double next_event;   /* when a torque next jumps, s */
    double held[ANGLES]; /* the torque that is constant until then, N m */
    bool sine_acts, knocked;
    struct random random;
    double noise; /* N m */
    long draws, ticks;
    struct pid pid[ANGLES];
    double command[ANGLES]; /* of the PID, N m */
    double first_energy;    /* J */
    /* Instants at which the first angle turned back, in the direction in which it first did so: */
    int turns;
    double first_turn, last_turn, turn_sign;
};

void specimen_begin(struct specimen *specimen, const struct experiment *experiment,
                    enum specimen_role role, uint64_t seed);

/* Runs on to `time`, which may not go back. */
bool specimen_observe(struct specimen *specimen, double time, struct observation *seen,
                      struct error *error);

/* The mean time between its turns, s; NaN before a whole swing. */
double specimen_period(const struct specimen *specimen);
