/* Runs the controller again on the inputs in a log, and sees whether it does the same. */
#pragma once

#include "log/signals.h"
#include "settings/settings.h"

/* How far one value strayed from what was logged. Times count from the log's start, s. */
struct departure {
    double first; /* NaN if it never did */
    double largest, largest_at;
};

struct replay {
    long ticks, differing_ticks;           /* those whose goals were not the same, bit for bit */
    bool complete;                         /* the log holds the trial's last tick */
    struct departure goals;                /* the largest change in any joint's goal angle, rad */
    struct departure signals[SIGNALS_MAX]; /* those that the controller makes, in their units */
    struct fault logged_fault, fault;      /* causes and times only */
};

/* `changes` has settings to lay on the trial's own, or is NULL. */
bool replay_log(const char *path, const struct settings_sources *changes, struct replay *replay,
                struct error *error);
