/* What a client may ask. Each request is served in its client's own thread, and may wait. */
#pragma once

#include "daemon/daemon.h"
#include "trial/rehearse.h"

struct request;

/* False refuses it. Unless it sets another reply, that is the status. */
typedef bool handler(struct daemon *daemon, struct request *request, struct error *error);

struct request_type {
    const char *name;
    handler *handle;     /* or NULL */
    bool is_job;         /* it may move the arm, so only one runs at a time */
    const char *members; /* that it may have, with spaces between; NULL ignores all but "now" */
    const char *needs;   /* the one that it must have, or NULL */
};

/* Ends with a row of no name. */
extern const struct request_type request_types[];

struct request {
    json_t *json; /* owns all the text below */
    long numbers; /* in it, that count against the limit */
    json_t *reply;
    const struct request_type *type;
    int signals;                     /* status */
    int now;                         /* stop */
    int confirm;                     /* disable */
    struct vec3 by;                  /* jog, m */
    struct vec3 to;                  /* target, m */
    struct settings_sources sources; /* run and gains */
    const char *settings, *file;     /* run */
    json_t *lines;
    struct permissions permissions;
    json_int_t seed, stops;
    double calm; /* m */
};

/* Touches nothing of the rig. Free the request even if this fails. */
bool request_parse(struct request *request, const char *line, size_t length, struct error *error);
void request_free(struct request *request);

/* The reply to a line. `client` identifies the connection, whose loss stops what it started. */
json_t *answer(struct daemon *daemon, const void *client, const char *line, size_t length);

json_t *refusal(const struct error *error);
json_t *status_json(struct daemon *daemon, bool with_signals);

handler handle_enable, handle_ready, handle_park, handle_jog, handle_target, handle_run;

/* False with the latched fault and its remedy, if there is one. */
bool require_no_fault(struct daemon *daemon, const struct snapshot *now, struct error *error);

/* False, saying what to do about it, unless the arm is holding. */
bool require_holding(struct daemon *daemon, struct error *error);

/* Why the loop refused to start a plan; or, if not `planned`, a jog or target. Always false. */
bool refuse_start(struct daemon *daemon, bool planned, struct error *error);

/* Why the cup is not at its target; or empty. */
struct phrase hindrance_of(const struct daemon *daemon, const struct telemetry *control);

/* The daemon's settings as clients build on them, with these gains or its own. Free it. */
char *text_for_clients(struct daemon *daemon, const struct pid_gains *gains);

/* From where the arm holds to the profile's start, which is `to`; with no slosh if it has a cup. */
struct plan *plan_travel(struct daemon *daemon, const struct settings *settings,
                         const struct telemetry *control, const double to[MAX_JOINTS],
                         struct error *error);

/* Begins a trial of live targets with the request's, for the present job. NULL on failure. */
struct trial *trial_follow(struct daemon *daemon, const struct request *request,
                           struct error *error);

/* Logs a trial that has begun until it ends, releases it, and gives its outcome. */
json_t *trial_finish(struct trial *trial);
