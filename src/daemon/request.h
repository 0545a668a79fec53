/* What a client may ask, read from one line and checked. Nothing here touches the rig. */
#pragma once

#include <jansson.h>

#include "settings/settings.h"
#include "trial/rehearse.h"

struct daemon;
struct request;

/* Gives the reply, or NULL with the reason. It runs in its client's own thread, and may wait. */
typedef json_t *handler(struct daemon *daemon, const struct request *request, struct error *error);

struct request_type {
    const char *name;
    handler *handle;
    bool is_job;         /* it may move the arm, so only one runs at a time */
    const char *members; /* that it may have, with spaces between; NULL ignores all but "now" */
    const char *needs;   /* the one that it must have, or NULL */
};

/* Ends with a row of no name. */
extern const struct request_type request_types[];

struct request {
    json_t *json; /* owns all the text below */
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

/* Free the request even if this fails. */
bool request_parse(struct request *request, const char *line, size_t length, struct error *error);
void request_free(struct request *request);
