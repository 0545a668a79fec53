/* The keys of a profile's steps. */
#pragma once

#include "plan/profile.h"
#include "settings/chain.h"
#include "settings/keys.h"

/* So that a trial's log can hold them. */
enum { STEPS_MAX = 20000, WAYPOINT_ROWS_MAX = 50000, WAYPOINT_POINTS_MAX = 20000 };

/* One row for each kind, in the order of enum step_kind. */
extern const struct key step_keys[];

/* Checks what spans a step's keys, and works out the rest. `depth` counts enclosing repeats. */
bool steps_finish(struct step *steps, size_t count, int depth, const struct chain *chain,
                  struct key_origins *origins);

/* Replaces the step's waypoints by those of its file, in the order of the chain's joints. */
bool trajectory_file_load(struct step *step, const struct chain *chain, struct error *error);

/* Those of the step `follow`, and its part of steps_finish(). */
extern const struct key follow_keys[];
bool follow_finish(struct step *step, struct key_origins *origins);
