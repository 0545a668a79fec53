/* The settings that belong to a running daemon, which a trial may not change. */
#pragma once

#include "trial/rehearse.h"

/*
 * False if the trial changes one. On a real rig they include the guards and the mountings, and the
 * trial's guards take their slack from the running rig, whatever the trial says of its servos.
 */
bool keep_fixed_keys(const struct settings *running, struct settings *trial, enum plant_kind plant,
                     struct error *error);

/* Makes a rehearsal simulate the daemon's own servos and load, whatever the trial says of them. */
void stand_in_for_running_plant(struct settings *stage, const struct settings *running);
