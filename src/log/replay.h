/* Runs today's controller on the inputs in a log, and sees whether it does the same. */
#pragma once

#include "log/arm_reader.h"
#include "log/signals.h"

/* How far one value strayed from what was logged. Times count from the log's start, s. */
struct departure {
    double first; /* NaN if it never did */
    double largest, largest_at;
};

struct replay {
    long ticks, differing_ticks;           /* those whose goals were not exactly the same */
    bool complete;                         /* the log holds the trial's last tick */
    struct departure goals;                /* the largest change in any joint's goal angle, rad */
    struct departure signals[SIGNALS_MAX]; /* those that the controller makes, in their units */
    struct fault logged_fault, fault;      /* causes and times only */
};

/* `reader` is just opened, and `setup` made from its settings. A message reads on from its path. */
bool replay_log(struct arm_reader *reader, const struct control_setup *setup, struct replay *replay,
                struct error *error);
