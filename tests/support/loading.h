/* Settings for a test, which fails if they do not load. */
#pragma once

#include "settings/settings.h"

/* `profile` may be NULL. The rest are KEY=VALUE, ending with NULL. Valid until the next call. */
__attribute__((sentinel)) const struct settings *must_load(const char *rig, const char *profile,
                                                           ...);
