#include "daemon/channel.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "base/text.h"

enum { LEAST_SIZE = 4096, ALL_LINES_MAX = CHANNEL_LINE_MAX + (4 << 20) };

static atomic_size_t all_lines; /* what every channel of this program holds, bytes */

static void resize(struct channel *channel, size_t size)
{
    all_lines += size - channel->size;
    channel->bytes = allocated(realloc(channel->bytes, size));
    channel->size = size;
}

/* A short line always finds room, so that long ones cannot keep out a stop. */
static bool make_room(struct channel *channel, struct error *error)
{
    if (channel->start > 0)
        memmove(channel->bytes, channel->bytes + channel->start, channel->end -= channel->start);
    channel->start = 0;
    if (channel->end >= CHANNEL_LINE_MAX)
        return FAIL(error, STATUS_BAD_INPUT, "the line is longer than the limit of %d MB",
                    CHANNEL_LINE_MAX >> 20);
    if (channel->end == 0)
        resize(channel, LEAST_SIZE);
    else if (channel->end == channel->size && all_lines + channel->size <= ALL_LINES_MAX)
        resize(channel, 2 * channel->size);
    return channel->end < channel->size ||
           FAIL(error, STATUS_BAD_INPUT, "%d MB of long lines are being read. Try again.",
                ALL_LINES_MAX >> 20);
}

const char *channel_read(struct channel *channel, size_t *length, struct error *error)
{
    for (*length = 0;; ++*length) {
        while (channel->start + *length == channel->end) {
            if (!make_room(channel, error))
                return NULL;
            ssize_t count =
                recv(channel->fd, channel->bytes + channel->end, channel->size - channel->end, 0);
            if (count == 0 || (count < 0 && errno != EINTR)) {
                error_set(error, STATUS_RIG_FAULT, "the connection was closed");
                return NULL;
            }
            channel->end += count > 0 ? (size_t)count : 0;
        }
        const char *line = channel->bytes + channel->start;
        if (line[*length] == '\n') {
            channel->start += *length + 1;
            return line;
        }
    }
}

bool channel_send(struct channel *channel, json_t *object)
{
    AUTO_FREE char *line = allocated(json_dumps(object, JSON_COMPACT | JSON_REAL_PRECISION(12)));
    json_decref(object);
    size_t length = strlen(line) + 1, sent = 0;
    line[length - 1] = '\n';
    while (sent < length) {
        ssize_t count = send(channel->fd, line + sent, length - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR)
            break;
        sent += count > 0 ? (size_t)count : 0;
    }
    return sent == length;
}

void channel_free(struct channel *channel)
{
    all_lines -= channel->size;
    free(channel->bytes);
    channel->bytes = NULL;
    channel->start = channel->end = channel->size = 0;
}
