/* One trial on the simulated plant, as fast as it computes. Separate trials may run on threads. */
#pragma once

#include "trial/recorder.h"
#include "trial/runner.h"

/* What it points to must last until the trial is finished. */
struct simulation {
    const struct settings *settings;
    const struct plan *plan;
    uint64_t seed;
    uint64_t run;                 /* another run of one seed has the same arm and fresh noise */
    bool unloaded;                /* the jaws are empty */
    const char *path, *directory; /* for the log, as in struct recorder_request */
    /* Optional: sees each record, and may give the runner commands. */
    void (*watch)(void *context, struct runner *runner, const struct record *record);
    void *context;
    /* As on a real rig. Else a move that is too fast runs to its end, unless it has faults. */
    bool guard_spill;
    const struct outside_controller *controller; /* optional */
    bool in_daemon;      /* that controller must not be able to hang its caller */
    const char *stepper; /* optional: the name of whatever gives sim_trial_step() its goals */
};

/* The whole trial. False only if it could not begin. */
bool simulate(const struct simulation *simulation, struct outcome *outcome, struct error *error);

/* The same, tick by tick. */
struct sim_trial;

/* Runs to the first tick of the profile's steps. NULL if the trial cannot begin. */
struct sim_trial *sim_trial_begin(const struct simulation *simulation, struct error *error);

/*
 * The present tick: its readings, estimate, reference and truth, and the built-in controller's
 * goals, which have not been sent yet. Each step updates it in place.
 */
const struct record *sim_trial_tick(const struct sim_trial *trial);

/*
 * Sends `goals` (rad, one for each joint; NULL for the trial's own controller's), and goes on to
 * the next tick. False if that was the last.
 */
bool sim_trial_step(struct sim_trial *trial, const double *goals);

struct control *sim_trial_control(struct sim_trial *trial);

/* Judges the trial, ends its log and frees it. One that had ticks left is aborted. */
void sim_trial_finish(struct sim_trial *trial, struct outcome *outcome);
