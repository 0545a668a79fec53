/* A sweep on the daemon's rig: one trial after another, with the waits that a real rig needs. */
#pragma once

#include "cli/command.h"
#include "study/sweep/sweep.h"

/* Refuses a sweep that needs a hand at the rig, if there is no terminal to ask at. */
void campaign_check(const struct sweep *sweep);

/* False if it ended early: at a fault, a stop, or a spill that nobody refilled. */
bool campaign_run(struct sweep *sweep, struct error *error);
