/* The commands that only pass a request to the daemon and tell what state that left. */
#pragma once

#include "cli/cli.h"

/* The whole of a command that has no options of its own. */
int remote_command(const char *command, const char *help, int argc, char **argv);

/* Sends the request, which it releases, and gives the exit status. */
int remote_send(const struct cli_options *options, json_t *request);

/* Such as "holding, with a cup, on so101 (SIMULATED)", then any fault. */
void remote_print_state(const json_t *status);

/* For a cli_syntax whose one option is a flag: sets the bool that `own` points to. */
void remote_take_flag(void *own, int key, char *value, struct argp_state *state);
