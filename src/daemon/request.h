/* What a client may ask, read from one line and checked. Nothing here touches the rig. */
#pragma once

#include <jansson.h>

#include "settings/settings.h"
#include "trial/rehearse.h"

enum request_kind {
    REQUEST_STATUS,
    REQUEST_SETTINGS,
    REQUEST_TRIALS,
    REQUEST_RUN,
    REQUEST_STOP,
    REQUEST_ENABLE,
    REQUEST_DISABLE,
    REQUEST_RESET,
    REQUEST_READY,
    REQUEST_PARK,
    REQUEST_GRIP,
    REQUEST_RELEASE,
    REQUEST_JOG,
    REQUEST_GAINS,
    REQUEST_KINDS
};

struct request {
    json_t *json; /* owns all the text below */
    enum request_kind kind;
    int signals;                     /* status */
    int now;                         /* stop */
    int confirm;                     /* disable */
    struct vec3 by;                  /* jog, m */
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

const char *request_name(enum request_kind kind);
