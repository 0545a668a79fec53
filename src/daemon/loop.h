/* The control thread, and the ways in which other threads reach it without making it wait. */
#pragma once

#include <semaphore.h>

#include "base/latest.h"
#include "base/ring.h"
#include "base/thread.h"
#include "daemon/pacer.h"
#include "trial/runner.h"

/* Any of its parts, carried out in this order just before one tick. */
struct order {
    const struct control_setup *setup;
    const struct command *command;
    const struct runner_trial *trial;
    struct control *start;     /* with `trial`: is given the state that it replays from */
    const atomic_bool *cancel; /* optional: refuses the order if it is set */
    bool configured, accepted;
};

/* What the last tick left. */
struct snapshot {
    bool busy_jaws;
    double peak_wave;    /* of the present or last trial, m */
    double recent_wave;  /* its recent peaks, fading, for a reader slower than the wave, m */
    double fault_origin; /* the time from which a fault's is told, s */
    unsigned bad_frames[DEVICES]; /* since the start */
    long ticks, overruns;
    struct record record;
};

struct loop {
    struct runner runner;
    struct snapshot snapshot; /* the control thread's own */
    double rate;              /* Hz */
    pthread_t thread;
    bool started;
    struct privileges privileges;
    struct lateness lateness; /* of the present or last trial; before any, of every tick */
    bool has_run_trial;

    atomic_bool quit, stop, halt, log_failed;
    _Atomic(struct order *) order;
    sem_t order_done;
    pthread_mutex_t order_lock, view_lock; /* among the other threads only */
    struct payload payload; /* under order_lock: keeps the tables that the control thread uses */
    struct latest view;
    struct ring trial_records;
    atomic_bool trial_over; /* its last record is in the ring, or found no room */
    struct ring *stream;    /* optional: gets every record that it has room for */
};

/* From all zeros. Returns after the first tick. End it even if this fails, or was not called. */
bool loop_start(struct loop *loop, const struct control_setup *setup, struct plant *plant,
                struct ring *stream, struct error *error);
void loop_end(struct loop *loop);

/* Returns after the tick that carried it out. False if it was refused. */
bool loop_order(struct loop *loop, struct order order);
bool loop_command(struct loop *loop, struct command command);

struct snapshot loop_view(struct loop *loop);

/* Sleeps until at least one whole tick has passed, then gives its snapshot. */
struct snapshot loop_next_view(struct loop *loop);
