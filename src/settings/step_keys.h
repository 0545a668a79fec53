/* The keys of a profile's steps. */
#pragma once

#include "plan/profile.h"
#include "settings/chain.h"
#include "settings/keys.h"

enum { STEPS_MAX = 20000 };

/* One row for each kind, in the order of enum step_kind. */
extern const struct key step_keys[];

/* Checks what spans a step's keys, and works out what follows from them. */
bool steps_finish(struct step *steps, size_t count, const struct chain *chain,
                  struct key_origins *origins);

/* Those of the step `follow`, and its part of steps_finish(). */
extern const struct key follow_keys[];
bool follow_finish(struct step *step, struct key_origins *origins);
