#include "daemon/wire.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

static void make_room(struct wire *wire)
{
    if (wire->start > 0)
        memmove(wire->bytes, wire->bytes + wire->start, wire->end - wire->start);
    wire->end -= wire->start;
    wire->start = 0;
    if (wire->end < wire->size)
        return;
    wire->size = wire->size ? 2 * wire->size : 4096;
    wire->bytes = allocated(realloc(wire->bytes, wire->size));
}

const char *wire_read(struct wire *wire, size_t *length, struct error *error)
{
    for (size_t searched = 0;;) {
        size_t held = wire->end - wire->start;
        const char *stop = held > searched
                               ? memchr(wire->bytes + wire->start + searched, '\n', held - searched)
                               : NULL;
        if (stop) {
            const char *line = wire->bytes + wire->start;
            *length = (size_t)(stop - line);
            wire->start += *length + 1;
            return line;
        }
        if (held >= WIRE_LINE_MAX) {
            error_set(error, STATUS_BAD_INPUT, "the line is longer than the limit of %d MB",
                      WIRE_LINE_MAX >> 20);
            return NULL;
        }
        searched = held;
        make_room(wire);
        ssize_t count = recv(wire->fd, wire->bytes + wire->end, wire->size - wire->end, 0);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            error_set(error, STATUS_RIG_FAULT, "%s",
                      count ? strerror(errno) : "the connection was closed");
            return NULL;
        }
        wire->end += count > 0 ? (size_t)count : 0;
    }
}

bool wire_send(struct wire *wire, json_t *object)
{
    char *line = allocated(json_dumps(object, JSON_COMPACT | JSON_REAL_PRECISION(12)));
    json_decref(object);
    size_t length = strlen(line) + 1, sent = 0;
    line[length - 1] = '\n';
    while (sent < length) {
        ssize_t count = send(wire->fd, line + sent, length - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            break;
        sent += count > 0 ? (size_t)count : 0;
    }
    free(line);
    return sent == length;
}

void wire_free(struct wire *wire)
{
    free(wire->bytes);
    *wire = (struct wire){.fd = wire->fd};
}
