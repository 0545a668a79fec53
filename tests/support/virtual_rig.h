/* An emulator in a thread of the test, and the settings that it wrote. */
#pragma once

#include <pthread.h>

#include "emulator/emulator.h"
#include "support/shell.h"

struct virtual_rig {
    struct emulator *emulator;
    pthread_t thread;
    char directory[PORT_SIZE], file[PORT_SIZE]; /* the latter for --rig */
    bool own_clock;
    struct settings settings;
};

enum { RIG_FACTORY = 1, RIG_PARKED = 2, RIG_NO_IMU = 4, RIG_VIRTUAL_CLOCK = 8 };

/* Takes the request's sources (or NULL), leader and seed. */
struct virtual_rig *virtual_rig_serve(const struct emulator_request *given, unsigned flags);
struct virtual_rig *virtual_rig_open(const struct settings_sources *sources, unsigned flags,
                                     uint64_t seed);

/* `set` is KEY=VALUE words that end with NULL, or NULL. */
struct virtual_rig *virtual_rig_start(const char *name, unsigned flags, const char *const *set);
void virtual_rig_stop(struct virtual_rig *rig);

/* Gives the first number of the answer, if there is one. */
__attribute__((format(printf, 2, 3))) double provoke(const struct virtual_rig *rig,
                                                     const char *format, ...);

/* The simulated joints' true angles, rad. */
void virtual_rig_truth(const struct virtual_rig *rig, double angle[MAX_JOINTS]);
