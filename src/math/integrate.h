/* Integrators for small systems of ordinary differential equations, with output between steps. */
#pragma once

#include <stdbool.h>

enum { ODE_SIZE_MAX = 8 };

enum ode_method { ODE_EULER, ODE_RK4, ODE_DORMAND_PRINCE };

struct ode {
    int size;
    void (*slope)(const void *context, double time, const double *state, double *slope);
    const void *context;
    enum ode_method method;
    double step;      /* Dormand-Prince takes it as its first guess */
    double tolerance; /* Dormand-Prince: error of a step, over 1 plus the size of each value */
};

struct integrator {
    struct ode ode;
    double time, state[ODE_SIZE_MAX], slope[ODE_SIZE_MAX];
    double began;                  /* the last step */
    double curve[5][ODE_SIZE_MAX]; /* through the last step */
    long steps;                    /* with those that were rejected */
};

/* Starts from this state. Call it again wherever the state or the slope jumps. */
void integrator_start(struct integrator *integrator, double time, const double *state);

/* Takes one step, which ends at `until` or before. False if the solution has blown up. */
bool integrator_step(struct integrator *integrator, double until);

/* The state at a time within the last step, about as accurate as at its ends. */
void integrator_at(const struct integrator *integrator, double time, double *state);
