/* The settings that belong to a plant once it is open, which a trial may not change. */
#pragma once

#include "config/settings.h"

bool keeps_fixed_keys(const struct settings *running, const struct settings *trial,
                      enum plant_kind plant, struct error *error);
