/* The daemon as its clients see it. `socket` is the value of --socket, or NULL for the default. */
#pragma once

#include "daemon/channel.h"
#include "trial/rehearse.h"

bool client_open(struct channel *channel, const char *socket, struct error *error);
void client_close(struct channel *channel);

/* The next reply, which the caller releases. NULL if it is a refusal, or the daemon has gone. */
json_t *client_reply(struct channel *channel, struct error *error);

/*
 * Sends a request, which it releases, on a connection of its own and waits for the reply. Ctrl-C or
 * SIGTERM while it moves the arm stops the arm, and the reply then tells of that.
 */
json_t *client_call(const char *socket, json_t *request, struct error *error);

/* A request with no arguments, such as "status" or "ready". Most reply with the status. */
json_t *client_ask(const char *socket, const char *command, struct error *error);

/* The daemon's own settings, with the profile and overrides of `extra` (or NULL) on top. */
bool client_settings(const char *socket, const struct settings_sources *extra,
                     struct settings *settings, struct error *error);

struct client_trial {
    const struct settings *settings; /* from client_settings() */
    struct permissions permissions;
    uint64_t seed; /* of injected faults */
    double calm;   /* the wave to wait for at the start, m; 0 for the profile's limit */
    long stops;    /* for one of a series: from client_stops() before the first; else 0 */
};

/* The daemon's count of stops, by which any stop ends a whole series of trials. 0 on failure. */
long client_stops(const char *socket, struct error *error);

/* Runs a trial and gives its outcome, as from outcome_json(). NULL if refused. */
json_t *client_run(const char *socket, const struct client_trial *trial, struct error *error);

/* Where the cup is, by a status. Refused while the arm moves. */
bool client_place(const json_t *status, struct vec3 *place, struct error *error);

/* The exit status that such an outcome deserves. */
enum status client_verdict(const json_t *outcome);
