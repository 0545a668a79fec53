/* One JSON object a line, each way, over a stream socket. */
#pragma once

#include <jansson.h>

#include "base/error.h"

enum { CHANNEL_LINE_MAX = 16 << 20 };  /* bytes; the settings of the largest profile fit */
enum { CHANNEL_NUMBERS_MAX = 100000 }; /* in all the requests that a daemon is serving */

/* Starts as all zeros but for `fd`. */
struct channel {
    int fd;
    char *bytes;
    size_t start, end, size;
};

/* The next line, valid until the next call. NULL if the peer has gone or the line is too long. */
const char *channel_read(struct channel *channel, size_t *length, struct error *error);

/* Releases the object. False if the peer has gone, or has stopped reading. */
bool channel_send(struct channel *channel, json_t *object);

/* Leaves the descriptor open. */
void channel_free(struct channel *channel);
