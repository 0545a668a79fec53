/* What the daemon does for each request. Each runs in its client's own thread, and may wait. */
#pragma once

#include "daemon/daemon.h"
#include "daemon/request.h"

/* The reply to a line. `client` identifies the connection, whose loss stops what it started. */
json_t *answer(struct daemon *daemon, const void *client, const char *line, size_t length);

json_t *refusal(const struct error *error);

handler handle_status, handle_run, handle_ready, handle_park, handle_settings, handle_gains;
handler handle_jog, handle_target;

/* Begins a trial of live targets with the request's, for the present job. NULL on failure. */
struct trial *trial_follow(struct daemon *daemon, const struct request *request,
                           struct error *error);

/* Logs a trial that has begun until it ends, releases it, and gives its outcome. */
json_t *trial_finish(struct trial *trial);

/* Why the cup is not at its target; or empty. */
struct phrase hindrance_of(const struct daemon *daemon, const struct snapshot *now);

/* The refusal of a first jog or target by an arm that holds. */
bool refuse_leaning(struct error *error);

/* False, saying what to do about it, unless the arm is holding. */
bool require_holding(struct daemon *daemon, const struct snapshot *now, struct error *error);

/* Switches torque on unless it is, and waits until the arm holds. */
bool enable_arm(struct daemon *daemon, struct error *error);

/* The latched fault with its remedy, in words. */
void describe_fault(struct daemon *daemon, const struct snapshot *now, struct error *error);

/* The request's own settings text, or else the daemon's, with its profile and overrides on top. */
bool settings_for_request(struct daemon *daemon, const struct request *request,
                          struct settings *settings, struct error *error);
