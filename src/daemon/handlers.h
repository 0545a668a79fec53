/* What the daemon does for each request. Each runs in its client's own thread, and may wait. */
#pragma once

#include "daemon/daemon.h"
#include "daemon/request.h"

/* The reply to a line. `client` identifies the connection, whose loss stops what it started. */
json_t *answer(struct daemon *daemon, const void *client, const char *line, size_t length);

json_t *refusal(const struct error *error);

handler handle_status, handle_run, handle_ready, handle_park, handle_settings, handle_gains;

/* False, saying what to do about it, unless the arm is holding. */
bool require_holding(struct daemon *daemon, const struct snapshot *now, struct error *error);

/* Switches torque on unless it is, and waits until the arm holds. */
bool enable_arm(struct daemon *daemon, struct error *error);

/* The latched fault with its remedy, in words. */
void describe_fault(struct daemon *daemon, const struct snapshot *now, struct error *error);

/* The request's own settings text, or else the daemon's, with its profile and overrides on top. */
bool settings_for_request(struct daemon *daemon, const struct request *request,
                          struct settings *settings, struct error *error);
