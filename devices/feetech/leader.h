/* An SO-101 leader arm, as a source of places for the cup. Nothing is ever written to it. */
#pragma once

#include "base/error.h"
#include "devices/settings.h"
#include "model/rig.h"

struct leader;

/*
 * `rig` and `devices` are those of the built-in so101, whose joints a leader has. `calibration` is
 * a LeRobot file or teleoperator id, or NULL for the one that LeRobot stored in the servos.
 */
struct leader *leader_open(const char *port, const char *calibration, const struct rig *rig,
                           const struct device_settings *devices, struct error *error);

/*
 * Where an upright cup's surface would be in the leader's grasp. It takes about 2 ms, and rides
 * through a few bad replies.
 */
bool leader_read(struct leader *leader, struct vec3 *place, struct error *error);

void leader_close(struct leader *leader);
