/* What every command checks of its --csv, --report and --junit before it starts. */
#pragma once

#include "cli/cli.h"

/*
 * Refuses a path that is one of the command's own inputs by any name, or is standard output when
 * --json has that. NULL passes.
 */
bool output_is_free(const char *path, const struct cli_options *options, struct error *error);
