/* A user's controller, loaded from a shared object. Only a command line or a program names one. */
#pragma once

#include "trial/runner.h"

/* NULL on failure. */
struct outside_controller *plugin_open(const char *path, struct error *error);

/* Its code stays loaded, since a tick that hangs may still be in it. NULL does nothing. */
void plugin_close(struct outside_controller *controller);
