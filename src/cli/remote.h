/* The commands that only pass a request to the daemon and tell what state that left. */
#pragma once

#include "cli/cli.h"

/* The whole of a command that has no options of its own. */
bool remote_run(struct cli_options *options, struct error *error);

/* Sends the request, which it releases. */
bool remote_send(const struct cli_options *options, json_t *request, struct error *error);

/* Such as "holding, with a cup, on so101 (SIMULATED)", then any fault. */
void remote_print_state(const json_t *status);
