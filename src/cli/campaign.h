/* A sweep on the daemon's rig: one trial after another, with the waits that a real rig needs. */
#pragma once

#include "cli/cli.h"
#include "study/sweep/sweep.h"

/* False if it ended early: at a fault, a stop, or a spill that nobody refilled. */
bool campaign_run(struct sweep *sweep, const struct cli_options *options, struct error *error);

/* One line on stderr: rewritten in place on a terminal, else seldom. */
void campaign_progress(long done, long due, double elapsed);
void campaign_progress_end(void);
