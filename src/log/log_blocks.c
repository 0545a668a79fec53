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

/*
 * The same where a length may be wrong: up to the block's own checkpoint, even with a bit flipped
 * in it, or else to the first that is whole.
 */
static size_t size_by_search(struct log_blocks *blocks)
{
    uint64_t opening = 0;
    memcpy(&opening, CHECKPOINT_OPENING, CHECKPOINT_OPENING_SIZE);
    for (size_t at = 0; have(blocks, at + MARK); at++) {
        struct checkpoint mark = mark_at(blocks, at);
        uint64_t found = 0;
        memcpy(&found, &mark, CHECKPOINT_OPENING_SIZE);
        int wrong = __builtin_popcountll(found ^ opening) +
                    __builtin_popcountll(mark.at ^ (blocks->offset + at));
        if (wrong == 0 || (wrong == 1 && mark.from == blocks->offset))
            return at + MARK;
    }
    return 0;
}

/* Zero for a sound block. */
static uint32_t syndrome_of(const struct log_blocks *blocks, size_t size)
{
    return (uint32_t)crc32_z(0, block_bytes(blocks), size - sizeof(uint32_t)) ^
           mark_at(blocks, size - MARK).crc;
}

/*
 * Each single flipped bit leaves its own syndrome. That of the block's very last bit is the CRC's
 * top bit, and each bit before it is one more step of the CRC's register. Gives its number, or -1.
 */
static int64_t flipped_bit(uint32_t syndrome, size_t size)
{
    const uint32_t polynomial = 0xedb88320;
    uint32_t pattern = 1U << 31;
    int64_t bit = 8 * (int64_t)size - 1;
    for (; bit >= 0 && pattern != syndrome; bit--)
        pattern = pattern >> 1 ^ (pattern & 1 ? polynomial : 0);
    return bit;
}

/* Notes the damage to this block. True if it was one bit, which is now mended in memory. */
static bool mend(struct log_blocks *blocks, size_t size)
{
    struct damage found = {1, blocks->offset, blocks->offset + size - 1, -1, blocks->time, 0};
    int64_t bit = flipped_bit(syndrome_of(blocks, size), size);
    if (bit >= 0) {
        block_bytes(blocks)[bit / 8] ^= (unsigned char)(1U << (unsigned)(bit % 8));
        found.from = found.to = blocks->offset + (uint64_t)bit / 8;
        found.bit = (int)(bit % 8);
    }
    found.late = (double)mark_at(blocks, size - MARK).timestamp / 1e6;
    if (blocks->damage.count++ == 0)
        blocks->damage = found;
    return bit >= 0;
}

const unsigned char *log_blocks_next(struct log_blocks *blocks, size_t *size)
{
    while (!blocks->ended) {
        size_t whole = size_by_framing(blocks);
        bool sound = whole && syndrome_of(blocks, whole) == 0 &&
                     mark_at(blocks, whole - MARK).from == blocks->offset;
        if (!sound) {
            whole = size_by_search(blocks);
            if (!whole)
                return NULL; /* what follows the last checkpoint was cut short */
            sound = mend(blocks, whole);
        }
        const unsigned char *bytes = block_bytes(blocks);
        struct checkpoint mark = mark_at(blocks, whole - MARK);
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
