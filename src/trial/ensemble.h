/* Many simulated trials over drawn plants, on several threads. */
#pragma once

#include "trial/simulate.h"

struct ensemble {
    int members;
    int threads;                  /* the caller's is one of them; 0 for every core */
    struct simulation simulation; /* of member 0; each next member has the next seed */
    /* Optional: changes what one member simulates. False refuses that member. */
    bool (*vary)(void *context, int member, struct simulation *simulation, struct error *error);
    /* `outcome` is NULL, and `error` says why, if it was refused. False ends the ensemble. */
    bool (*take)(void *context, int member, const struct outcome *outcome,
                 const struct error *error);
    /* Optional. Unlike those two, it is called only on the caller's thread. */
    void (*progress)(void *context, int done);
    void *context;
};

/*
 * Gives how many members count: all, or those up to and with the first that ended it, whatever the
 * number of threads. A few later ones may have been taken too.
 */
int ensemble_run(const struct ensemble *ensemble);
