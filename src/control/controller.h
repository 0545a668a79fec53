/* The feedback law on the cup's orientation error, chosen from a table by name. */
#pragma once

#include "control/pid.h"

enum { WRIST = 3, WRIST_JOINTS = 2 }; /* the first of the joints that aim the cup, and how many */

/* What any controller remembers. It starts as all zeros, and holds no pointers. */
struct controller_state {
    struct pid pid[WRIST_JOINTS];
};

struct controller {
    const char *name;
    /*
     * `error` is the turn of each wrist joint that would put the cup's axis right, and `output` is
     * added to their goals; both in rad. With dt = 0, give the output and leave the state be.
     */
    void (*update)(struct controller_state *state, const struct pid_gains *gains,
                   const double error[WRIST_JOINTS], double dt, double output[WRIST_JOINTS]);
};

/* The table, which ends with a row of no name. */
extern const struct controller controllers[];

/* The row with this name, or -1. */
int controller_find(const char *name);
