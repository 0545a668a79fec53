/* One JSON object a line, each way, over a stream socket. */
#pragma once

#include <jansson.h>

#include "math/error.h"

enum { WIRE_LINE_MAX = 16 << 20 }; /* bytes; the settings of the largest profile fit */

/* Starts as all zeros but for `fd`. */
struct wire {
    int fd;
    char *bytes;
    size_t start, end, size;
};

/* The next line, valid until the next call. NULL if the peer has gone or the line is too long. */
const char *wire_read(struct wire *wire, size_t *length, struct error *error);

/* Releases the object. False if the peer has gone, or has stopped reading. */
bool wire_send(struct wire *wire, json_t *object);

/* Leaves the descriptor open. */
void wire_free(struct wire *wire);
