/* Ties a learned correction to the profile and rig that it was learned on. */
#pragma once

#include "settings/settings.h"

/* Marks `correction` as belonging to these settings. */
void learned_tie(struct correction *correction, const struct settings *settings);

/* Refuses settings whose correction was learned for another profile, rig or plan. */
bool learned_check(const struct settings *settings, const struct plan *plan, struct error *error);
