#include "log/log_blocks.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/error.h"
#include "log/ulog.h"

enum { FIRST_READ = 16 << 10, LATER_READS = 256 << 10, MARK = sizeof(struct checkpoint) };

void log_blocks_init(struct log_blocks *blocks, int descriptor, uint64_t offset)
{
    *blocks = (struct log_blocks){.descriptor = descriptor, .offset = offset};
}

void log_blocks_free(struct log_blocks *blocks)
{
    free(blocks->buffer);
    blocks->buffer = NULL;
}

static void make_room(struct log_blocks *blocks)
{
    if (blocks->start > 0) {
        memmove(blocks->buffer, blocks->buffer + blocks->start, blocks->end - blocks->start);
        blocks->end -= blocks->start;
        blocks->start = 0;
    }
    if (blocks->capacity < LATER_READS || blocks->end > blocks->capacity / 2) {
        blocks->capacity = blocks->capacity ? 2 * blocks->capacity : FIRST_READ;
        blocks->buffer = allocated(realloc(blocks->buffer, blocks->capacity));
    }
}

/* Reads on until `size` bytes of the block are in the buffer. False if there are not so many. */
static bool have(struct log_blocks *blocks, size_t size)
{
    while (blocks->end - blocks->start < size) {
        if (size > LOG_BLOCK_MAX)
            return false;
        if (blocks->end == blocks->capacity)
            make_room(blocks);
        ssize_t count =
            pread(blocks->descriptor, blocks->buffer + blocks->end, blocks->capacity - blocks->end,
                  (off_t)(blocks->offset + blocks->end - blocks->start));
        if (count < 0)
            blocks->failure = errno;
        if (count <= 0)
            return false;
        blocks->end += (size_t)count;
    }
    return true;
}

static unsigned char *block_bytes(const struct log_blocks *blocks)
{
    return blocks->buffer + blocks->start;
}

static struct checkpoint mark_at(const struct log_blocks *blocks, size_t at)
{
    struct checkpoint mark;
    memcpy(&mark, block_bytes(blocks) + at, sizeof mark);
    return mark;
}

/* The block's size with its checkpoint, by the lengths of its messages; 0 if they lead nowhere. */
static size_t size_by_framing(struct log_blocks *blocks)
{
    size_t at = blocks->offset == 0 ? ULOG_HEADER_SIZE : 0;
    while (have(blocks, at + MARK)) {
        const unsigned char *frame = block_bytes(blocks) + at;
        if (memcmp(frame, CHECKPOINT_OPENING, CHECKPOINT_OPENING_SIZE) == 0)
            return at + MARK;
        if (frame[2] < 'A' || frame[2] > 'Z')
            return 0;
        at += ULOG_FRAME_SIZE + (frame[0] | (size_t)frame[1] << 8);
    }
    return 0;
}

/* The same where a length may be wrong: up to the first checkpoint that knows its own place. */
static size_t size_by_search(struct log_blocks *blocks)
{
    for (size_t at = 0; have(blocks, at + MARK); at++)
        if (mark_at(blocks, at).at == blocks->offset + at &&
            memcmp(block_bytes(blocks) + at, CHECKPOINT_OPENING, CHECKPOINT_OPENING_SIZE) == 0)
            return at + MARK;
    return 0;
}

static bool is_sound(const struct log_blocks *blocks, size_t size)
{
    struct checkpoint mark = mark_at(blocks, size - MARK);
    return mark.from == blocks->offset &&
           mark.crc == crc32_z(0, block_bytes(blocks), size - sizeof mark.crc);
}

const unsigned char *log_blocks_next(struct log_blocks *blocks, size_t *size)
{
    while (!blocks->ended) {
        size_t whole = size_by_framing(blocks);
        const bool sound = whole && is_sound(blocks, whole);
        size_t searched = sound ? 0 : size_by_search(blocks);
        whole = searched ? searched : whole;
        if (!whole)
            return NULL; /* what follows the last checkpoint was cut short */
        const unsigned char *bytes = block_bytes(blocks);
        struct checkpoint mark = mark_at(blocks, whole - MARK);
        if (!sound && blocks->damage.count++ == 0)
            blocks->damage = (struct damage){1, blocks->offset, blocks->offset + whole - 1,
                                             blocks->time, (double)mark.timestamp / 1e6};
        blocks->start += whole;
        blocks->offset += whole;
        if (sound) {
            blocks->time = (double)mark.timestamp / 1e6;
            blocks->ended = mark.end;
            *size = whole - MARK;
            return bytes;
        }
    }
    return NULL;
}
