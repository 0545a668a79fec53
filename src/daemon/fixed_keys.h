/* The settings that belong to a running daemon, which a trial may not change. */
#pragma once

#include "trial/rehearse.h"

/* On a real rig they include the guards and the mountings, unless a spill is permitted. */
bool keeps_fixed_keys(const struct settings *running, const struct settings *trial,
                      enum plant_kind plant, struct permissions permissions, struct error *error);

/* Makes a rehearsal simulate the daemon's own servos and load, whatever the trial says of them. */
void stand_in_for_running_plant(struct sim_settings *sim, const struct settings *running,
                                const struct rig *trial);
