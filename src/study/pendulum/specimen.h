/* One pendulum under an experiment's torques, PID and disturbances, integrated through time. */
#pragma once

#include "math/random.h"
#include "study/pendulum/mechanics.h"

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
