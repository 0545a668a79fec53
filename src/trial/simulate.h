/* One trial on the simulated plant, as fast as it computes. Safe to call from many threads. */
#pragma once

#include "trial/recorder.h"
#include "trial/runner.h"

struct simulation {
    const struct settings *settings;
    const struct plan *plan;
    uint64_t seed;
    uint64_t run;                 /* another run of one seed has the same arm and fresh noise */
    bool unloaded;                /* the jaws are empty */
    const char *path, *directory; /* for the log, as in struct recorder_request */
    const struct control_setup *setup; /* optional: saves working it out for each of many trials */
    /* Optional: sees each record, and may give the runner commands. */
    void (*watch)(void *context, struct runner *runner, const struct record *record);
    void *context;
};

/* False only if the trial could not begin. */
bool simulate(const struct simulation *simulation, struct outcome *outcome, struct error *error);
